// The kernels of the vector operations. An output may be one of the inputs.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/field/power.hpp"
#include "ops/vec/pointwise.hpp"

namespace zks {

// A thread handles 16 bytes or one element, `threads` apart, and loads them all before it stores.
template <ElementField F>
struct MapElements {
  static constexpr int kPerThread = sizeof(F) < 16 ? 16 / sizeof(F) : 1;
  static constexpr size_t kCost = kPerThread;
  static constexpr uint32_t kMaxThreads = 256;

  WriteView<F> out;
  ReadView<F> in[3];
  F factor;
  uint64_t count;
  uint64_t threads;
  Pointwise op;

  ZKS_HD void operator()(uint64_t thread) const {
    F values[kPerThread][3] = {};
    ZKS_UNROLL
    for (int k = 0; k < kPerThread; ++k) {
      ZKS_UNROLL
      for (int j = 0; j < 3; ++j) {
        if (j < input_count(op) && thread + k * threads < count) values[k][j] = load(in[j] + thread + k * threads);
      }
    }
    ZKS_UNROLL
    for (int k = 0; k < kPerThread; ++k) {
      if (thread + k * threads < count)
        store(out + thread + k * threads, apply(values[k][0], values[k][1], values[k][2]));
    }
  }

  ZKS_INLINE F apply(const F& a, const F& b, const F& c) const {
    switch (op) {
      case Pointwise::kAdd:
        return a.canonical() + b.canonical();
      case Pointwise::kSubtract:
        return a.canonical() - b.canonical();
      case Pointwise::kMultiply:
        return a * b;
      case Pointwise::kScale:
        return a * factor;
      case Pointwise::kMulSubScale:
        return (a * b - c.canonical()) * factor;
      case Pointwise::kToMontgomery:
        return F::from_plain(reinterpret<typename F::Int>(a));
      default:
        return reinterpret<F>(a.to_plain());
    }
  }
};

// A thread multiplies one element by one of F's prime subfield. With a stride of zero, all take the first element.
template <ElementField F>
struct MultiplyMixed {
  static constexpr size_t kCost = 4;
  static constexpr uint32_t kMaxThreads = 256;

  WriteView<F> out;
  ReadView<F> extension;
  uint64_t stride;
  // Stands in for a null `extension`.
  F constant;
  ReadView<PrimeSubfield<F>> base;

  ZKS_HD void operator()(uint64_t i) const {
    store(out + i, (extension != nullptr ? load(extension + i * stride) : constant) * load(base + i));
  }
};

// out[i] = in[i] * start * (the factors of the bits set in i), where a null `in` counts as ones. Powers in either order
// and twiddles all have this form. A thread handles the indexes that share its low bits.
template <ElementField F>
struct MultiplyByBitFactors {
  static constexpr uint32_t kHighBits = 4;
  static constexpr uint32_t kMaxBits = 48;
  static constexpr size_t kCost = 48;

  WriteView<F> out;
  ReadView<F> in;
  uint64_t count;
  uint32_t low_bits;
  F low_factors[kMaxBits - kHighBits];
  // `start` times the factors of each combination of the high bits.
  F high_products[1 << kHighBits];

  // `factors` has one value for each bit of the largest index.
  MultiplyByBitFactors(WriteView<F> out, ReadView<F> in, uint64_t count, F start, const F* factors)
      : out(out), in(in), count(count), low_bits(std::max(ceil_log2(count), kHighBits) - kHighBits) {
    std::copy_n(factors, low_bits, low_factors);
    high_products[0] = start;
    for (uint32_t bit = 0; low_bits + bit < ceil_log2(count); ++bit) {
      for (uint32_t j = 0; j < 1U << bit; ++j)
        high_products[(1U << bit) + j] = high_products[j] * factors[low_bits + bit];
    }
  }

  uint64_t threads() const { return pow2(low_bits); }

  ZKS_HD void operator()(uint64_t thread) const {
    F low = F::one();
    for (uint32_t bit = 0; bit < low_bits; ++bit) {
      if ((thread >> bit & 1) != 0) low = low * low_factors[bit];
    }
    for (uint64_t i = thread; i < count; i += pow2(low_bits)) {
      const F factor = low * high_products[i >> low_bits];
      store(out + i, in != nullptr ? load(in + i) * factor : factor);
    }
  }
};

// A thread inverts up to kPerThread elements, `threads` apart, with one exponentiation.
template <ElementField F>
struct InvertElements {
  // More elements share the exponentiation, and leave fewer threads.
  static constexpr int kPerThread = sizeof(F) < 32 ? 16 : 64;
  static constexpr size_t kCost = 3 * kPerThread + 12 * sizeof(F);

  WriteView<F> out;
  ReadView<F> in;
  uint64_t count;
  uint64_t threads;

  ZKS_HD void operator()(uint64_t thread) const {
    F prefix[kPerThread];
    F product = F::one();
    int taken = 0;
    for (uint64_t i = thread; i < count; i += threads) {
      const F value = load(in + i);
      prefix[taken++] = product;
      if (!value.is_zero()) product = product * value;
    }
    F inverse = product.inverse();
    while (taken-- > 0) {
      const uint64_t i = thread + taken * threads;
      const F value = load(in + i);
      store(out + i, value.is_zero() ? F::zero() : inverse * prefix[taken]);
      if (!value.is_zero()) inverse = inverse * value;
    }
  }
};

// A thread adds up the elements, or the products of two, that lie `threads` apart.
template <ElementField F>
struct SumStrided {
  static constexpr size_t kCost = 16;

  WriteView<F> out;
  ReadView<F> a;
  ReadView<F> b;
  uint64_t count;
  uint64_t threads;

  ZKS_HD void operator()(uint64_t thread) const {
    F sum = F::zero();
    for (uint64_t i = thread; i < count; i += threads)
      sum = sum + (b != nullptr ? load(a + i) * load(b + i) : load(a + i).canonical());
    store(out + thread, sum);
  }
};

// A thread runs Horner's rule down one chunk of coefficients. Going up the levels it leaves the chunk's value in
// `chunks`; coming down it starts from the value of all later chunks, and stores the quotient.
template <ElementField F>
struct HornerChunks {
  static constexpr uint64_t kChunk = 32;
  static constexpr size_t kCost = kChunk;

  ReadView<F> coefficients;
  uint64_t count;
  F point;
  WriteView<F> chunks;
  WriteView<F> quotient;

  ZKS_HD void operator()(uint64_t chunk) const {
    F value = quotient != nullptr && chunks != nullptr ? load(chunks + chunk) : F::zero();
    for (uint64_t i = lesser(count, (chunk + 1) * kChunk); i-- > chunk * kChunk;) {
      const F coefficient = load(coefficients + i).canonical();
      if (quotient != nullptr) store(quotient + i, value);
      value = value * point + coefficient;
    }
    if (quotient == nullptr) store(chunks + chunk, value);
  }
};

}  // namespace zks
