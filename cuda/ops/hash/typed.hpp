#pragma once

#include "math/hash/poseidon2.hpp"
#include "ops/hash/table.hpp"

namespace zks {
namespace hash {

template <FieldPermutation P>
class TypedPermutation final : public Permutation {
 public:
  explicit TypedPermutation(const P& permutation) : permutation_(permutation) {}

  void launch(Op& op, uint64_t states, const PermutePass& pass) const override {
    op.for_each(states, Permute<P>{permutation_, pass});
  }

  void launch(Op& op, const AbsorbPass& pass) const override {
    op.for_each(pass.columns.rows.count, Absorb<P>{permutation_, pass});
  }

  void launch(Op& op, const CompressPass& pass) const override {
    op.for_each_block(pass.grid(), Compress<P>{permutation_, pass});
  }

  void launch(Op& op, uint64_t candidates, const GrindPass& pass) const override {
    op.for_each(candidates, Grind<P>{permutation_, pass});
  }

 private:
  P permutation_;
};

template <FieldPermutation P>
std::shared_ptr<const Permutation> make_poseidon2(const RoundConstants& constants) {
  using F = typename P::Element;
  const size_t initial = constants.initial.size() / sizeof(F);
  const size_t internal = constants.internal.size() / sizeof(F);
  check_same_length(constants.terminal.size() / sizeof(F), "terminal", initial, "initial");
  if (initial == 0 || initial % P::kWidth != 0)
    fail(Status::kLengthMismatch, "initial has length ", initial, ", but needs ", P::kWidth, " for each round");
  if (initial / P::kWidth > kMaxPoseidon2HalfRounds || internal > kMaxPoseidon2InternalRounds) {
    fail(Status::kUnsupported, "the constants are for ", initial / P::kWidth, " initial and ", internal,
         " internal rounds, but the most are ", kMaxPoseidon2HalfRounds, " and ", kMaxPoseidon2InternalRounds);
  }
  P poseidon2{static_cast<uint32_t>(initial / P::kWidth), static_cast<uint32_t>(internal)};
  const auto constant = [](const Span& list, size_t index) { return item<F>(list.address(), index).canonical(); };
  for (size_t i = 0; i < 2 * initial; ++i) {
    poseidon2.external_constants[i / P::kWidth][i % P::kWidth] =
        constant(i < initial ? constants.initial : constants.terminal, i % initial);
  }
  for (size_t i = 0; i < internal; ++i) poseidon2.internal_constants[i] = constant(constants.internal, i);
  return std::make_shared<TypedPermutation<P>>(poseidon2);
}

}  // namespace hash

template <ElementField F>
class TypedHashTable final : public HashTable {
 public:
  uint64_t modulus() const override { return uint64_t{(-F::one()).to_plain()} + 1; }

  std::shared_ptr<const hash::Permutation> poseidon2(uint32_t width,
                                                     const hash::RoundConstants& constants) const override {
    if (width == NarrowPoseidon2<F>::kWidth) return hash::make_poseidon2<NarrowPoseidon2<F>>(constants);
    if (width == WidePoseidon2<F>::kWidth) return hash::make_poseidon2<WidePoseidon2<F>>(constants);
    fail(Status::kUnsupported, "Poseidon2 over ", F::Params::kName, " has the widths ", NarrowPoseidon2<F>::kWidth,
         " and ", WidePoseidon2<F>::kWidth, ", not ", width);
  }
};

}  // namespace zks
