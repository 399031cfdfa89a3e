// The points at which a call's columns have their values.
#pragma once

#include "ops/polynomial/bands.hpp"
#include "ops/polynomial/polynomial.hpp"

namespace zks::poly {

// The same coset as one of `field`, with a canonical root and shift. Fails unless each column has a value for each
// point.
Coset checked_coset(const Coset& coset, FieldId field, const Bands& bands);

// As the kernels take the order.
inline uint32_t reversed_bits(const Coset& coset) {
  return coset.order == Order::kBitReversed ? coset.domain.log_size : 0;
}

// For each point, the weights of some rows in the value at that point. They lack a common factor: the point's scale.
struct BarycentricWeights {
  // Takes scratch, so it belongs inside Workspace::reserve.
  BarycentricWeights(Stream& stream, const Coset& coset, const Span& points, Interval rows);

  Span weights;
  // As in ScalesPass.
  Span scales;
};

}  // namespace zks::poly
