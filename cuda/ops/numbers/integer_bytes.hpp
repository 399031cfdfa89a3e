// Elements of a prime field to and from the bytes of their integers, on all cores.
#pragma once

#include <algorithm>

#include "driver/threads.hpp"
#include "math/portable.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks {

template <class Int>
Int in_order(Int value, ByteOrder order) {
  auto* bytes = reinterpret_cast<std::byte*>(&value);
  if (order == ByteOrder::kBig) std::reverse(bytes, bytes + sizeof(Int));
  return value;
}

// The integer at that index, unconverted, for the check that it is below the modulus.
template <class F>
F raw_at(ConstBytes bytes, size_t index, ByteOrder order) {
  return {in_order(load<typename F::Int>(&bytes[index * sizeof(F)]), order)};
}

template <class F>
void write_integers(ByteOrder order, MutableBytes bytes, ConstBytes elements) {
  parallel_ranges(elements.size() / sizeof(F), 1, [&](size_t begin, size_t end) {
    for (size_t i = begin * sizeof(F); i < end * sizeof(F); i += sizeof(F))
      store(&bytes[i], in_order(load<F>(&elements[i]).to_plain(), order));
  });
}

// They are checked already.
template <class F>
void read_integers(ByteOrder order, MutableBytes elements, ConstBytes bytes) {
  parallel_ranges(bytes.size() / sizeof(F), 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      store(&elements[i * sizeof(F)], F::from_plain(raw_at<F>(bytes, i, order).value).canonical());
  });
}

}  // namespace zks
