// The points at which a key's polynomials are evaluated. Programs that make keys differ in them, and a key does not
// record which it has.
#pragma once

#include "ops/ntt/domain.hpp"

namespace zks {

// What the points of the quotient's query weigh. The values are those of zks_groth16_reduction.
enum class Reduction : uint8_t {
  // The n - 1 coefficients of (a * b - c) / z, as in libsnark, arkworks and gnark.
  kCoefficients,
  // The n values of a * b - c at the odd roots of order 2n, as in circom. On the domain itself c is a * b.
  kOddValues,
};

// The number whose powers the roots of unity are. The values are those of zks_groth16_roots.
enum class Roots : uint8_t { kOfGenerator, kOfSmallestNonResidue };

// Constraint i lies at root^i, and the quotient is evaluated at shift * root^i.
Domain quotient_coset(FieldId field, uint32_t log_size, Reduction reduction, Roots roots);

}  // namespace zks
