#include "runtime/operation.hpp"

namespace zks {

void acquire(Stream& stream, std::span<const Access> accesses, Length length) {
  for (const auto& [span, mode] : accesses) {
    if (span.allocation() == nullptr) continue;
    if (span.allocation()->is_imaginary()) fail(Status::kInvalidArgument, "memory from a dry run holds no data");
    for (const Use& use :
         span.allocation()->uses().conflicts(span.offset(), span.offset() + span.size(), mode, &stream)) {
      stream.wait_for(*use.stream, use.tick);
    }
  }
  if (length == Length::kLong) stream.mark_if_needed();
}

void record(Stream& stream, std::span<const Access> accesses) noexcept {
  const Tick tick = stream.advance();
  const bool recorded = succeeds([&] {
    for (const auto& [span, mode] : accesses) {
      if (span.allocation() == nullptr) continue;
      span.allocation()->uses().record(
          {span.offset(), span.offset() + span.size(), mode, stream.shared_from_this(), tick});
    }
  });
  // Work that the list has no room for must not be in flight.
  if (!recorded) succeeds([&] { stream.synchronize(); });
}

}  // namespace zks
