#include "launch/constants.hpp"

#include "launch/op.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {

void copy_constants(Stream& stream, const Span& to, const Span& from) {
  // More would cost the host more than a wait is likely to.
  constexpr size_t kMostLaunches = 16;
  StoreWords kernel{};
  if (!from.is_pageable() || from.size() > kMostLaunches * sizeof(kernel.words)) return copy(stream, to, from);
  for (size_t done = 0; done < from.size(); done += sizeof(kernel.words)) {
    const size_t bytes = std::min(sizeof(kernel.words), from.size() - done);
    Op op(stream, Length::kShort);
    kernel.out = op.write<uint32_t>(to.slice(done, bytes));
    std::memcpy(kernel.words, from.address() + done, bytes);
    op.for_each(bytes / sizeof(uint32_t), kernel);
  }
}

}  // namespace zks
