// The steps on field elements that lie between the transforms and the MSMs of KZG.
#pragma once

#include "launch/view.hpp"
#include "math/field/prime_field.hpp"
#include "protocols/kzg/shapes.hpp"

namespace zks {

ZKS_INLINE U256 bytes_reversed(const U256& value) {
  U256 reversed;
  ZKS_UNROLL
  for (int i = 0; i < 8; ++i) {
    const uint32_t word = value.word[7 - i];
    reversed.word[i] = word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
  }
  return reversed;
}

// In place, between big-endian integers and the stored form.
template <class F>
struct ConvertElements {
  static constexpr size_t kCost = 1;

  WriteView<U256> elements;
  Conversion conversion;

  ZKS_HD void operator()(uint64_t i) const {
    const U256 old = load(elements + i);
    store(elements + i, conversion == Conversion::kFromBytes ? F::from_plain(bytes_reversed(old)).value
                                                             : bytes_reversed(F{old}.to_plain()));
  }
};

// Division by x - z is Horner's rule, whose intermediate values are the quotient. Here a thread evaluates one chunk of
// coefficients at its blob's z, as if they were the lowest.
template <class F>
struct EvaluateChunks {
  static constexpr size_t kCost = 64;

  WriteView<F> chunk_values;
  ReadView<F> coefficients;
  ReadView<F> points;
  Chunks chunks;

  ZKS_HD void operator()(uint64_t chunk) const {
    const F z = load(points + chunk / chunks.count);
    F value = F::zero();
    for (uint64_t i = chunks.length; i-- > 0;) value = value * z + load(coefficients + chunk * chunks.length + i);
    store(chunk_values + chunk, value);
  }
};

// A thread finds the value with which Horner's rule enters its chunk, and replaces the chunk by that of the quotient.
// The value with which it leaves the lowest is the remainder.
template <class F>
struct DivideChunks {
  static constexpr size_t kCost = 96;

  WriteView<F> coefficients;
  WriteView<F> remainders;
  ReadView<F> chunk_values;
  ReadView<F> points;
  Chunks chunks;

  ZKS_HD void operator()(uint64_t chunk) const {
    const uint64_t blob = chunk / chunks.count;
    const F z = load(points + blob);
    const F step = power(z, chunks.length);
    F value = F::zero();
    for (uint64_t higher = (blob + 1) * chunks.count - 1; higher > chunk; --higher)
      value = value * step + load(chunk_values + higher);
    for (uint64_t i = chunks.length; i-- > 0;) {
      F* place = coefficients + chunk * chunks.length + i;
      const F coefficient = load(place);
      store(place, value);
      value = value * z + coefficient;
    }
    if (chunk % chunks.count == 0) store(remainders + blob, value);
  }
};

// On cell m, x^length is the constant c_m = root^(m reversed). So Z, the product of x^length - c_m over a blob's
// missing cells, is constant on each cell, and on each shifted cell. A thread gives one cell Z, and its shifted cell 1
// / Z.
template <class F>
struct VanishOnCells {
  static constexpr size_t kCost = 300;

  WriteView<F> values;
  WriteView<F> shifted_inverses;
  ReadView<F> cell_constants;
  ReadView<uint64_t> sources;
  uint64_t cells;
  // The shift to the power of a cell's length.
  F shift_power;

  ZKS_HD void operator()(uint64_t thread) const {
    const uint64_t* blob_sources = sources + (thread - thread % cells);
    const F own = load(cell_constants + thread % cells);
    const F shifted = own * shift_power;
    F value = F::one();
    F shifted_value = F::one();
    for (uint64_t cell = 0; cell < cells; ++cell) {
      if (blob_sources[cell] != kMissingCell) continue;
      const F missing = load(cell_constants + cell);
      value = value * (own - missing);
      shifted_value = shifted_value * (shifted - missing);
    }
    store(values + thread, value);
    store(shifted_inverses + thread, shifted_value.inverse());
  }
};

// Multiplies each cell by its factor. With `sources`, it comes from that place among the known cells, or is zero.
template <class F>
struct ScaleCells {
  static constexpr size_t kCost = 1;

  WriteView<F> out;
  ReadView<F> in;
  ReadView<F> factors;
  ReadView<uint64_t> sources;
  // The source that `in` starts with.
  uint64_t first_source;
  uint64_t length;

  ZKS_HD void operator()(uint64_t i) const {
    const uint64_t cell = i / length;
    const uint64_t source = sources.get() != nullptr ? sources[cell] : cell;
    store(out + i, source == kMissingCell
                       ? F::zero()
                       : load(in + (source - first_source) * length + i % length) * load(factors + cell));
  }
};

// The matrix of a transform, the loss of its upper half and another transform, as plain integers. The entry for cells m
// and p is the sum of (c_m * c_p)^i for i below half the cells.
template <class F>
struct ProofMatrix {
  static constexpr size_t kCost = 16;

  WriteView<U256> entries;
  ReadView<F> cell_constants;
  uint64_t cells;

  ZKS_HD void operator()(uint64_t thread) const {
    F ratio = load(cell_constants + thread / cells) * load(cell_constants + thread % cells);
    F sum = F::one();
    for (uint64_t terms = 1; terms < cells / 2; terms *= 2) {
      sum = sum + sum * ratio;
      ratio = ratio.square();
    }
    store(entries + thread, sum.to_plain());
  }
};

}  // namespace zks
