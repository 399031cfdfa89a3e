// Launches kernels on operands that declare their own accesses:
//
//   Op op(stream, length_for(out.size()));
//   op.for_each(count, Negate<F>{.out = op.write<F>(out), .in = op.read<F>(in)});
//
// A kernel takes its memory as views, and only `read` and `write` make those. So it cannot be given memory that its
// launch is not ordered on.
#pragma once

#include <array>
#include <functional>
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
    enqueue([on = stream_.launch_info(), count, functor] { zks::for_each(on, count, functor); });
  }

  template <class Functor>
  void for_each_block(Grid grid, const Functor& functor) {
    enqueue([on = stream_.launch_info(), grid, functor] { zks::for_each_block(on, grid, functor); });
  }

  // For several kernels as one operation. body(Launch) may run later, so it captures by value, and no Span.
  template <class Body>
  void run(Body body) {
    enqueue([on = stream_.launch_info(), body = std::move(body)] { body(on); });
  }

 private:
  std::byte* declare(const Span& span, Mode mode);
  void enqueue(std::function<void()> launch);

  std::span<Access> accesses() { return {many_.empty() ? few_.data() : many_.data(), count_}; }

  Stream& stream_;
  Length length_;
  // Most launches need no allocation for their list.
  std::array<Access, 6> few_;
  std::vector<Access> many_;
  size_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace zks
