// Scan, reduce and sort over any plain type: CUB on a GPU, and loops on the host.
//
// Each takes its scratch when it is made, which belongs inside Workspace::reserve, and may then run any number of times
// on that many items. An operation lists those that it uses beside its kernels, with the macros of primitives.cuh.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "launch/op.hpp"

namespace zks {

// CUB's convention: with null `memory`, a call only sets `bytes`.
struct CubScratch {
  void* memory;
  size_t& bytes;
};

// Defined in primitives.cuh.
template <class T, class Combine>
void gpu_scan(Launch launch, CubScratch scratch, T* out, const T* in, uint64_t count, const T* start);
template <class T, class Combine>
void gpu_reduce(Launch launch, CubScratch scratch, T* out, const T* in, uint64_t count, const T& start);
template <class T, class Less>
void gpu_sort(Launch launch, CubScratch scratch, T* items, uint64_t count);

// What the three have in common.
class Primitive {
 protected:
  using SizeQuery = void (*)(Launch, CubScratch, uint64_t count);

  Primitive(Stream& stream, size_t count, SizeQuery query) : stream_(stream.shared_from_this()), count_(count) {
    if (stream.driver().backend() != Backend::kCuda || count == 0) return;
    size_t bytes = 0;
    // This makes the device current, and enqueues nothing.
    stream.driver().launch(stream.ref(), [&] { query(stream.launch_info(), {nullptr, bytes}, count); });
    scratch_ = Span::allocate(stream, std::max<size_t>(bytes, 1));
  }

  Stream& stream() const { return *stream_; }
  size_t count() const { return count_; }

  void check(const Span& span, size_t item_bytes, const char* name, size_t count) const {
    check_same_length(check_kernel_operand(*stream_, span, item_bytes, name), name, count, "the primitive");
  }

  // Enqueues on_gpu(Launch, CubScratch) or on_host(). A build without CUDA never instantiates the first.
  template <class OnGpu, class OnHost>
  void dispatch(Op& op, OnGpu on_gpu, OnHost on_host) const {
    op.run([on_gpu, on_host, memory = op.write(scratch_), size = scratch_.size()](Launch on) {
      size_t bytes = size;
      if constexpr (kHasCuda) {
        if (on.backend == Backend::kCuda) return on_gpu(on, CubScratch{memory, bytes});
      }
      on_host();
    });
  }

 private:
  std::shared_ptr<Stream> stream_;
  size_t count_;
  Span scratch_;
};

// Combine()(a, b) must be associative. The output may be the input.
template <class T, class Combine>
class Scan : Primitive {
 public:
  Scan(Stream& stream, size_t count) : Primitive(stream, count, size_of_scratch) {}

  // out[i] combines in[0] to in[i].
  void inclusive(const Span& out, const Span& in) const { run(out, in, false, {}); }
  // out[i] combines `start` and in[0] to in[i - 1].
  void exclusive(const Span& out, const Span& in, const T& start) const { run(out, in, true, start); }

 private:
  static void size_of_scratch(Launch on, CubScratch scratch, uint64_t count) {
    if constexpr (kHasCuda) {
      const T start{};
      size_t for_exclusive = 0;
      gpu_scan<T, Combine>(on, {nullptr, for_exclusive}, nullptr, nullptr, count, &start);
      gpu_scan<T, Combine>(on, scratch, nullptr, nullptr, count, nullptr);
      scratch.bytes = std::max(scratch.bytes, for_exclusive);
    }
  }

  void run(const Span& out, const Span& in, bool is_exclusive, const T& start) const {
    check(out, sizeof(T), "output", count());
    check(in, sizeof(T), "input", count());
    check_same_or_disjoint(out, "output", in, "input");
    if (count() == 0) return;
    Op op(stream(), length_for(out.size()));
    T* to = op.write<T>(out);
    const T* from = op.read<T>(in);
    dispatch(
        op,
        [=, n = count()](auto on, CubScratch scratch) {
          gpu_scan<T, Combine>(on, scratch, to, from, n, is_exclusive ? &start : nullptr);
        },
        [=, n = count()] {
          if (!is_exclusive) return static_cast<void>(std::inclusive_scan(from, from + n, to, Combine()));
          // Some releases of std::exclusive_scan do not work in place.
          T so_far = start;
          for (size_t i = 0; i < n; ++i) to[i] = std::exchange(so_far, Combine()(so_far, from[i]));
        });
  }
};

// Combine()(a, b) must be associative and commutative.
template <class T, class Combine>
class Reduce : Primitive {
 public:
  // CUB needs scratch even for no items.
  Reduce(Stream& stream, size_t count)
      : Primitive(stream, std::max<size_t>(count, 1), size_of_scratch), items_(count) {}

  // `out` is one item, which combines `start` and all of `in`.
  void run(const Span& out, const Span& in, const T& start) const {
    check(out, sizeof(T), "output", 1);
    check(in, sizeof(T), "input", items_);
    check_disjoint(out, "output", in, "input");
    Op op(stream(), length_for(in.size()));
    T* to = op.write<T>(out);
    const T* from = op.read<T>(in);
    dispatch(
        op, [=, n = items_](auto on, CubScratch scratch) { gpu_reduce<T, Combine>(on, scratch, to, from, n, start); },
        [=, n = items_] { *to = std::accumulate(from, from + n, start, Combine()); });
  }

 private:
  static void size_of_scratch(Launch on, CubScratch scratch, uint64_t count) {
    if constexpr (kHasCuda) gpu_reduce<T, Combine>(on, scratch, nullptr, nullptr, count, T{});
  }

  size_t items_;
};

// In place, and stable. To carry values along, make them part of T.
template <class T, class Less>
class Sort : Primitive {
 public:
  Sort(Stream& stream, size_t count) : Primitive(stream, count, size_of_scratch) {}

  void run(const Span& items) const {
    check(items, sizeof(T), "items", count());
    if (count() == 0) return;
    Op op(stream(), length_for(items.size()));
    T* first = op.write<T>(items);
    dispatch(
        op, [=, n = count()](auto on, CubScratch scratch) { gpu_sort<T, Less>(on, scratch, first, n); },
        [=, n = count()] { std::stable_sort(first, first + n, Less()); });
  }

 private:
  static void size_of_scratch(Launch on, CubScratch scratch, uint64_t count) {
    if constexpr (kHasCuda) gpu_sort<T, Less>(on, scratch, nullptr, count);
  }
};

}  // namespace zks
