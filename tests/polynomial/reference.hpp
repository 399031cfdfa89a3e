// One field's polynomials on the host, with the oracle's arithmetic, and the seeded cases that the tests share.
#pragma once

#include "support/placed_columns.hpp"

namespace zks::test {

struct PolynomialReference {
  FieldId field;
  size_t bytes = element_bytes(field);

  Data add(const Data& a, const Data& b) const { return reference_map(field, OracleOp::OracleAdd, a, b); }
  Data subtract(const Data& a, const Data& b) const { return reference_map(field, OracleOp::OracleSub, a, b); }
  Data multiply(const Data& a, const Data& b) const { return reference_map(field, OracleOp::OracleMul, a, b); }
  Data inverse(const Data& a) const { return reference_map(field, OracleOp::OracleInvert, a, a); }
  Data canonical(const Data& a) const { return add(a, Data(a.size())); }

  size_t length(const Data& a) const { return a.size() / bytes; }
  Data at(const Data& a, size_t first, size_t count = 1) const { return part(a, first * bytes, count * bytes); }
  Data zeros(size_t count) const { return Data(count * bytes); }
  Data random(uint64_t seed, size_t count) const { return random_elements(field, seed, count); }
  Data one() const { return multiply(random(1, 1), inverse(random(1, 1))); }

  Data repeated(const Data& element, size_t count) const {
    Data all = zeros(count);
    copy_rect(all.data(), element.data(), {bytes, count, bytes, 0});
    return all;
  }

  Data scaled(const Data& a, const Data& factor) const { return multiply(a, repeated(factor, length(a))); }

  Data embedded(const Data& a, FieldId subfield) const {
    const size_t narrow = element_bytes(subfield);
    Data wide = zeros(a.size() / narrow);
    copy_rect(wide.data(), a.data(), {narrow, length(wide), bytes, narrow});
    return wide;
  }

  // p(z) is even(z^2) + z * odd(z^2).
  Data value(Data coefficients, Data point) const {
    while (length(coefficients) > 1) {
      const size_t half = ceil_div(length(coefficients), 2);
      coefficients.resize(2 * half * bytes);
      Data even = zeros(half);
      Data odd = zeros(half);
      copy_rect(even.data(), coefficients.data(), {bytes, half, bytes, 2 * bytes});
      copy_rect(odd.data(), &coefficients[bytes], {bytes, half, bytes, 2 * bytes});
      coefficients = add(even, scaled(odd, point));
      point = multiply(point, point);
    }
    return canonical(coefficients);
  }

  // Uniform, but for a minus one, the largest stored form, in Goldilocks a value above p, and in some columns a zero.
  HostColumns columns(uint64_t seed, std::span<const ColumnShape> shapes) const {
    Data unit = zeros(1);
    unit[0] = 1;
    const Data edges[] = {subtract(zeros(1), one()), subtract(zeros(1), unit),
                          entry_of(field).base == kGoldilocks ? Data(bytes, 0xff) : unit, zeros(1)};
    std::mt19937_64 choose(seed);
    HostColumns all;
    for (const ColumnShape& shape : shapes) {
      const Data elements = random(choose() >> 32, shape.width * shape.height);
      for (size_t i = 0; i < shape.width; ++i) {
        all.push_back(at(elements, i * shape.height, shape.height));
        for (size_t edge = 0; edge < (i == 1 ? 4 : 3); ++edge)
          std::ranges::copy(edges[edge], &all.back()[choose() % shape.height * bytes]);
      }
    }
    return all;
  }
};

struct PolynomialCase {
  PolynomialReference in;
  // `in`, or the field that it extends.
  PolynomialReference sub;
  CudaStreams streams;
  uint64_t seed;
  std::vector<ColumnShape> shapes;

  PlacedColumns place(const HostColumns& columns) const { return {streams, seed, shapes, columns}; }
  // Constants and small results are on the host, or on the last device.
  Span anywhere(const Data& data) const { return seed % 2 == 0 ? host(data) : upload(*streams.back(), data); }
};

inline Data contents(const Span& span) {
  return span.is_pageable() ? Data(items_of<uint8_t>(span), items_of<uint8_t>(span) + span.size()) : download(span);
}

// Every field on 1, 3 and 8 streams, with two matrices whose forms, widths and heights change from case to case.
inline void for_each_case(const std::function<CudaStreams(size_t)>& streams,
                          const std::function<void(PolynomialCase&)>& check) {
  constexpr size_t kWidths[] = {1, 2, 5, 9};
  constexpr size_t kHeights[] = {1, 7, 8, 65, 130, 523};
  uint64_t seed = 0;
  for (const size_t count : {1, 3, 8}) {
    const CudaStreams set = streams(count);
    for (const FieldId field : kAllFields) {
      for (const FieldId subfield : std::set{field, entry_of(field).base}) {
        PolynomialCase next{{field}, {subfield}, set, ++seed};
        std::mt19937_64 random(seed);
        for (size_t i = 0; i < 2; ++i) {
          next.shapes.push_back({kAllForms[(2 * seed + i) % std::size(kAllForms)],
                                 kWidths[random() % std::size(kWidths)], kHeights[random() % std::size(kHeights)],
                                 random() % 3 / 2 * 5});
        }
        SCOPED_TRACE(testing::Message() << entry_of(field).name << " on " << count << " streams, seed " << seed);
        check(next);
      }
    }
  }
}

}  // namespace zks::test
