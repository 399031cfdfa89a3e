// Fixed-width unsigned integers. The constexpr functions derive a field's constants at compile time; the others are
// the fast run-time versions.
#pragma once

#include <string_view>

#include "carry.hpp"

namespace zks {

// N little-endian 32-bit words. The same bytes are N/2 64-bit limbs to host code and to callers.
template <int N>
struct alignas(8) Integer {
  static_assert(N % 2 == 0);
  uint32_t word[N];

  static constexpr Integer from_hex(std::string_view digits) {
    Integer value{};
    for (size_t i = 0; i < digits.size(); ++i) {
      const char digit = digits[digits.size() - 1 - i];
      value.word[i / 8] |= static_cast<uint32_t>(digit <= '9' ? digit - '0' : digit - 'a' + 10) << (4 * (i % 8));
    }
    return value;
  }

  ZKS_HD static constexpr Integer from_u64(uint64_t small) {
    return {{static_cast<uint32_t>(small), static_cast<uint32_t>(small >> 32)}};
  }

  ZKS_HD constexpr bool bit(int index) const { return (word[index / 32] >> (index % 32) & 1) != 0; }

  ZKS_HD constexpr int bit_length() const {
    int length = 32 * N;
    while (length > 0 && !bit(length - 1)) --length;
    return length;
  }

  ZKS_HD constexpr Integer doubled() const {
    Integer result{};
    for (int i = 0; i < N; ++i) result.word[i] = word[i] << 1 | (i > 0 ? word[i - 1] >> 31 : 0);
    return result;
  }

  ZKS_HD constexpr Integer shifted_up(int bits) const { return bits == 0 ? *this : doubled().shifted_up(bits - 1); }

  ZKS_HD constexpr Integer halved() const {
    Integer result{};
    for (int i = 0; i < N; ++i) result.word[i] = word[i] >> 1 | (i + 1 < N ? word[i + 1] << 31 : 0);
    return result;
  }

  ZKS_HD constexpr Integer minus(const Integer& other) const {
    Integer result{};
    uint64_t borrow = 0;
    for (int i = 0; i < N; ++i) {
      const uint64_t difference = uint64_t{word[i]} - other.word[i] - borrow;
      result.word[i] = static_cast<uint32_t>(difference);
      borrow = difference >> 63;
    }
    return result;
  }

  ZKS_HD constexpr bool operator<(const Integer& other) const {
    for (int i = N - 1; i >= 0; --i) {
      if (word[i] != other.word[i]) return word[i] < other.word[i];
    }
    return false;
  }

  ZKS_INLINE constexpr bool operator==(const Integer& other) const {
    uint32_t differing = 0;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) differing |= word[i] ^ other.word[i];
    return differing == 0;
  }

  // The low half for 0, and the high half for 1.
  ZKS_INLINE auto half(int which) const {
    Integer<N / 2> part;
    ZKS_UNROLL
    for (int i = 0; i < N / 2; ++i) part.word[i] = word[which * (N / 2) + i];
    return part;
  }

  // The i-th 64-bit limb.
  ZKS_INLINE uint64_t limb(int i) const { return load<uint64_t>(&word[2 * i]); }
  ZKS_INLINE void set_limb(int i, uint64_t value) { store(&word[2 * i], value); }
};

using U256 = Integer<8>;

// a + b modulo 2^(32N).
template <int N>
ZKS_INLINE Integer<N> wrapping_add(const Integer<N>& a, const Integer<N>& b) {
  Integer<N> sum;
  if constexpr (kOnDevice) {
    Carry carry;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) sum.word[i] = carry.add(link_at(i), a.word[i], b.word[i]);
  } else {
    unsigned __int128 column = 0;
    ZKS_UNROLL
    for (int i = 0; i < N / 2; ++i) {
      column = (column >> 64) + a.limb(i) + b.limb(i);
      sum.set_limb(i, static_cast<uint64_t>(column));
    }
  }
  return sum;
}

// a - b modulo 2^(32N); `borrow` becomes all ones if a < b, else zero.
template <int N>
ZKS_INLINE Integer<N> wrapping_sub(const Integer<N>& a, const Integer<N>& b, uint32_t& borrow) {
  Integer<N> difference;
  if constexpr (kOnDevice) {
    Carry carry;
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) difference.word[i] = carry.sub(link_at(i), a.word[i], b.word[i]);
    borrow = carry.borrow_mask();
  } else {
    __int128 column = 0;
    ZKS_UNROLL
    for (int i = 0; i < N / 2; ++i) {
      column = (column >> 64) + a.limb(i) - b.limb(i);
      difference.set_limb(i, static_cast<uint64_t>(column));
    }
    borrow = static_cast<uint32_t>(column >> 64);
  }
  return difference;
}

// `if_set` where the mask is all ones, `if_clear` where it is zero.
template <int N>
ZKS_INLINE Integer<N> select(uint32_t mask, const Integer<N>& if_set, const Integer<N>& if_clear) {
  Integer<N> chosen;
  if constexpr (kOnDevice) {
    ZKS_UNROLL
    for (int i = 0; i < N; ++i) chosen.word[i] = mask != 0 ? if_set.word[i] : if_clear.word[i];
  } else {
    const uint64_t wide_mask = uint64_t{mask} << 32 | mask;
    ZKS_UNROLL
    for (int i = 0; i < N / 2; ++i) chosen.set_limb(i, (if_set.limb(i) & wide_mask) | (if_clear.limb(i) & ~wide_mask));
  }
  return chosen;
}

// a - bound if a >= bound, else a.
template <int N>
ZKS_INLINE Integer<N> reduce_once(const Integer<N>& a, const Integer<N>& bound) {
  uint32_t borrow = 0;
  const Integer<N> difference = wrapping_sub(a, bound, borrow);
  return select(borrow, a, difference);
}

}  // namespace zks
