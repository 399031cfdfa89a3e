// What lets one function compile for the host and for the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define ZKS_HD __host__ __device__
#define ZKS_INLINE __host__ __device__ __forceinline__
#define ZKS_OUTLINE __host__ __device__ __noinline__
#else
#define ZKS_HD
#define ZKS_INLINE [[gnu::always_inline]] inline
#define ZKS_OUTLINE [[gnu::noinline]]
#endif

// For point formulas: a kernel needs them inline to keep points in registers, and the host compiles far sooner without.
#ifdef __CUDACC__
#define ZKS_KERNEL_INLINE ZKS_INLINE
#else
#define ZKS_KERNEL_INLINE ZKS_OUTLINE
#endif

// Arrays stay in registers only while every index is a constant.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define ZKS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define ZKS_UNROLL
#else
#define ZKS_UNROLL _Pragma("GCC unroll 32")
#endif

namespace zks {

#ifdef __CUDA_ARCH__
inline constexpr bool kOnDevice = true;
#else
inline constexpr bool kOnDevice = false;
#endif

// Plain bytes, moved as a whole.
template <size_t kBytes>
struct alignas(kBytes % 8 == 0 ? 8 : 4) Bytes {
  uint32_t words[kBytes / 4];
};

// Reads a value of type T. On the device, a T made of 16-byte units must be aligned to 16.
template <class T>
ZKS_INLINE T load(const void* address) {
  T value;
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) % 16 == 0) {
    uint4 units[sizeof(T) / 16];
    ZKS_UNROLL
    for (size_t i = 0; i < sizeof(T) / 16; ++i) units[i] = static_cast<const uint4*>(address)[i];
    memcpy(&value, units, sizeof(T));
  } else {
    value = *static_cast<const T*>(address);
  }
#else
  std::memcpy(&value, address, sizeof(T));
#endif
  return value;
}

template <class T>
ZKS_INLINE T load(const T* address) {
  return load<T>(static_cast<const void*>(address));
}

// The counterpart of load, with the same alignment rule.
template <class T>
ZKS_INLINE void store(void* address, const T& value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) % 16 == 0) {
    uint4 units[sizeof(T) / 16];
    memcpy(units, &value, sizeof(T));
    ZKS_UNROLL
    for (size_t i = 0; i < sizeof(T) / 16; ++i) static_cast<uint4*>(address)[i] = units[i];
  } else {
    *static_cast<T*>(address) = value;
  }
#else
  std::memcpy(address, &value, sizeof(T));
#endif
}

// Views a value as another type with the same layout.
template <class To, class From>
ZKS_INLINE To reinterpret(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

}  // namespace zks
