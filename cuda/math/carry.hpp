// 32-bit arithmetic through a carry flag: PTX on the device, and a model of it on the host, so that tests can run the
// device's algorithms without a GPU.
#pragma once

#include "portable.hpp"

namespace zks {

// Whether an instruction starts a chain, continues one, or ends one and leaves the flag undefined.
enum class Link : uint8_t { kFirst, kNext, kLast };

// One chain at a time: the device has a single flag. A chain either adds or subtracts.
class Carry {
 public:
  ZKS_INLINE uint32_t add(Link link, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    uint32_t sum;
    if (link == Link::kFirst) asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    if (link == Link::kNext) asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    if (link == Link::kLast) asm volatile("addc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
#else
    return settle(uint64_t{a} + b + incoming(link));
#endif
  }

  ZKS_INLINE uint32_t sub(Link link, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    uint32_t difference;
    if (link == Link::kFirst) asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    if (link == Link::kNext) asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    if (link == Link::kLast) asm volatile("subc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    return difference;
#else
    return settle(uint64_t{a} - b - incoming(link));
#endif
  }

  // Ends a subtracting chain: all ones if it borrowed, else zero.
  ZKS_INLINE uint32_t borrow_mask() { return sub(Link::kLast, 0, 0); }

  // (high:low) += a * b. The assembler fuses the pair into one wide multiply-add.
  ZKS_INLINE void multiply_add(Link link, uint32_t& low, uint32_t& high, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (link == Link::kFirst) {
      asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+r"(low), "+r"(high)
                   : "r"(a), "r"(b));
    } else {
      asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+r"(low), "+r"(high)
                   : "r"(a), "r"(b));
    }
#else
    const uint64_t product = uint64_t{a} * b;
    low = add(link, low, static_cast<uint32_t>(product));
    high = add(Link::kNext, high, static_cast<uint32_t>(product >> 32));
#endif
  }

 private:
  uint32_t incoming(Link link) const { return link == Link::kFirst ? 0 : flag_; }

  uint32_t settle(uint64_t wide) {
    flag_ = static_cast<uint32_t>(wide >> 32) & 1;
    return static_cast<uint32_t>(wide);
  }

  uint32_t flag_ = 0;
};

// (high:low) = a * b.
ZKS_INLINE void wide_multiply(uint32_t& low, uint32_t& high, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .b64 t; mul.wide.u32 t, %2, %3; mov.b64 {%0, %1}, t; }" : "=r"(low), "=r"(high) : "r"(a), "r"(b));
#else
  const uint64_t product = uint64_t{a} * b;
  low = static_cast<uint32_t>(product);
  high = static_cast<uint32_t>(product >> 32);
#endif
}

ZKS_INLINE constexpr Link link_at(int position) { return position == 0 ? Link::kFirst : Link::kNext; }

}  // namespace zks
