// The prover of Groth, "On the size of pairing-based non-interactive arguments" (2016).
#pragma once

#include "protocols/groth16/key.hpp"

namespace zks {

struct Groth16Request {
  // Every variable, the constant one first, in consecutive parts of any memory.
  Shards assignment;
  ScalarForm form = ScalarForm::kMontgomery;
  // For a key without matrices: each of them times the assignment, in any memory. Odd values need no third.
  std::array<Span, 3> solved;
  // If set, it fills those while the devices work on the assignment.
  std::function<void()> solve;
  Roots roots = Roots::kOfGenerator;
  // The secret blinding, in Montgomery form.
  Element r;
  Element s;
};

// Writes the affine points A, B and C, end to end, to ordinary host memory. Nothing checks that the constraints hold.
void prove_groth16(const Groth16Key& key, const Groth16Request& request, const Span& proof);

}  // namespace zks
