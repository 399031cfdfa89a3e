// Sorting needs to know of a field only its size. An element's key is its plain form, read as one little-endian
// integer.
#pragma once

#include "math/portable.hpp"

namespace zks {
class Span;
class Stream;
}  // namespace zks

namespace zks::poly {

template <size_t kBytes>
struct alignas(kBytes < 16 ? kBytes : 16) Key {
  static constexpr int kWords = kBytes / 4;

  uint32_t words[kWords];
};

struct KeyOrder {
  template <size_t kBytes>
  ZKS_INLINE bool operator()(const Key<kBytes>& a, const Key<kBytes>& b) const {
    bool is_less = false;
    ZKS_UNROLL
    for (int i = 0; i < Key<kBytes>::kWords; ++i)
      is_less = a.words[i] < b.words[i] || (a.words[i] == b.words[i] && is_less);
    return is_less;
  }
};

// In place. It takes scratch, so it belongs inside Workspace::reserve.
void sort_keys(Stream& stream, const Span& keys, size_t key_bytes);

}  // namespace zks::poly
