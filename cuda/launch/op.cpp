#include "launch/op.hpp"

namespace zks {

std::byte* Op::declare(const Span& span, Mode mode) {
  if (span.empty()) return nullptr;
  if (span.is_pageable()) fail(Status::kInternal, "a kernel was given ordinary host memory");
  bytes_ += span.size();
  // A kernel that works in place names its operand twice in a row, and a write is ordered wherever a read is.
  if (count_ != 0 && accesses().back().span == span) {
    if (mode == Mode::kWrite) accesses().back().mode = mode;
    return span.address();
  }
  if (count_ == few_.size()) many_.assign(few_.begin(), few_.end());
  (count_ < few_.size() ? few_[count_] : many_.emplace_back()) = {span, mode};
  ++count_;
  return span.address();
}

void Op::enqueue(std::function<void()> launch) {
  ordered(stream_, accesses(), length_, [&] { stream_.driver().launch(stream_.ref(), std::move(launch), bytes_); });
}

}  // namespace zks
