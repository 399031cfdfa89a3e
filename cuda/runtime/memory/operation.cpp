#include "runtime/memory/operation.hpp"

namespace zks {

void acquire(Stream& stream, std::span<const Access> accesses, Length length) {
  for (const Access& access : accesses) {
    Allocation* allocation = access.span.allocation();
    if (allocation == nullptr) continue;
    if (allocation->is_imaginary()) fail_imaginary();
    for (const Use& use : allocation->uses().conflicts(access.extent(), access.mode, stream.timeline().get()))
      stream.wait_for(*use.timeline, use.tick);
    allocation->order_after_creation(stream);
  }
  if (length == Length::kLong) stream.timeline()->mark_if_needed();
}

void record(Stream& stream, std::span<const Access> accesses) noexcept {
  const Tick tick = stream.timeline()->advance();
  const bool recorded = succeeds([&] {
    for (const Access& access : accesses) {
      if (Allocation* allocation = access.span.allocation())
        allocation->uses().record({access.extent(), access.mode, stream.timeline(), tick});
    }
  });
  // Work that the list has no room for must not be in flight.
  if (!recorded) succeeds([&] { stream.synchronize(); });
}

}  // namespace zks
