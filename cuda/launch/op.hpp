// Launches kernels on operands that declare their own accesses:
//
//   Op op(stream, length_for(out.size()));
//   op.for_each(count, Negate<F>{.out = op.write<F>(out), .in = op.read<F>(in)});
//
// A kernel takes its memory as views, and only `read` and `write` make those. So it cannot be given memory that its
// launch is not ordered on.
#pragma once

#include <array>
#include <vector>

#include "launch/view.hpp"
#include "runtime/memory/operation.hpp"

namespace zks {

class Op {
 public:
  Op(Stream& stream, Length length) : stream_(stream), length_(length) {}
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;

  template <class T = std::byte>
  ReadView<T> read(const Span& span) {
    return ReadView<T>(reinterpret_cast<const T*>(declare(span, Mode::kRead)));
  }

  template <class T = std::byte>
  WriteView<T> write(const Span& span) {
    return WriteView<T>(reinterpret_cast<T*>(declare(span, Mode::kWrite)));
  }

  // As in driver/executor.hpp.
  template <class Functor>
  void for_each(uint64_t count, const Functor& functor) {
    run([count, functor](Launch on) { zks::for_each(on, count, functor); });
  }

  template <class Functor>
  void for_each_block(Grid grid, const Functor& functor) {
    run([grid, functor](Launch on) { zks::for_each_block(on, grid, functor); });
  }

  // For several kernels as one operation. body(Launch) may run later, so it captures by value, and no Span.
  template <class Body>
  void run(Body body) {
    ordered(stream_, accesses(), length_, [&] {
      auto launch = [body = std::move(body), on = stream_.launch_info()] { body(on); };
      stream_.driver().launch(stream_.ref(), std::move(launch), bytes_);
    });
  }

 private:
  std::byte* declare(const Span& span, Mode mode) {
    if (span.empty()) return nullptr;
    if (span.is_pageable()) fail(Status::kInternal, "a kernel was given ordinary host memory");
    if (count_ == few_.size()) many_.assign(few_.begin(), few_.end());
    (count_ < few_.size() ? few_[count_] : many_.emplace_back()) = {span, mode};
    ++count_;
    bytes_ += span.size();
    return span.address();
  }

  std::span<const Access> accesses() const { return {many_.empty() ? few_.data() : many_.data(), count_}; }

  Stream& stream_;
  Length length_;
  // Most launches need no allocation for their list.
  std::array<Access, 6> few_;
  std::vector<Access> many_;
  size_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace zks
