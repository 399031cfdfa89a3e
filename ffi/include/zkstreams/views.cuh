// Views of zkstreams memory that are passed by value to your own kernels. They also compile as plain C++, so the same
// code can run on the CPU backend. Launch between zks_work_begin and zks_work_end (in Rust, inside Stream::launch).
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define ZKS_VIEW_FUNCTION __host__ __device__
#else
#define ZKS_VIEW_FUNCTION
#endif

namespace zks {

// Consecutive elements. T is const for memory that the kernel only reads.
template <class T>
struct SpanView {
  T* items;
  size_t length;

  ZKS_VIEW_FUNCTION size_t size() const { return length; }
  ZKS_VIEW_FUNCTION T& operator[](size_t index) const { return items[index]; }
  ZKS_VIEW_FUNCTION T* begin() const { return items; }
  ZKS_VIEW_FUNCTION T* end() const { return items + length; }
};

// A vector that any number of threads append to at once, in no particular order.
template <class T>
struct AppendView {
  T* items;
  size_t capacity;
  uint64_t* counter;

  // Returns false, and writes nothing, if the vector is full. The host learns how many items were dropped.
  ZKS_VIEW_FUNCTION bool push_back(const T& item) const {
#ifdef __CUDA_ARCH__
    const uint64_t index = atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1ULL);
#else
    const uint64_t index = __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
    if (index >= capacity) return false;
    items[index] = item;
    return true;
  }
};

// Up to kCapacity elements inside the object itself, for short lists in a kernel's arguments or a thread's locals.
template <class T, size_t kCapacity>
struct InlineArray {
  size_t length = 0;
  T items[kCapacity] = {};

  // Returns false, and writes nothing, if the array is full.
  ZKS_VIEW_FUNCTION bool push_back(const T& item) {
    if (length == kCapacity) return false;
    items[length++] = item;
    return true;
  }

  ZKS_VIEW_FUNCTION size_t size() const { return length; }
  ZKS_VIEW_FUNCTION T& operator[](size_t index) { return items[index]; }
  ZKS_VIEW_FUNCTION const T& operator[](size_t index) const { return items[index]; }
  ZKS_VIEW_FUNCTION const T* begin() const { return items; }
  ZKS_VIEW_FUNCTION const T* end() const { return items + length; }
};

}  // namespace zks

#undef ZKS_VIEW_FUNCTION
