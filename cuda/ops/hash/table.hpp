// The permutations of one field.
#pragma once

#include <memory>

#include "catalog/tables.hpp"
#include "launch/op.hpp"
#include "ops/hash/kernels.hpp"

namespace zks {
namespace hash {

// The launches of one permutation with its constants.
class Permutation {
 public:
  virtual ~Permutation() = default;

  virtual void launch(Op& op, uint64_t states, const PermutePass& pass) const = 0;
  virtual void launch(Op& op, const AbsorbPass& pass) const = 0;
  virtual void launch(Op& op, const CompressPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t candidates, const GrindPass& pass) const = 0;
};

// Reduced elements that the host can read. Each external round has a whole state of them.
struct RoundConstants {
  Span initial;
  Span internal;
  Span terminal;
};

}  // namespace hash

class HashTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing =
      "has no hash in this build. BabyBear, KoalaBear and Goldilocks have one with the cargo feature `merkle` or the "
      "CMake option ZKSTREAMS_MERKLE";

  virtual uint64_t modulus() const = 0;
  // Fails unless the field has that width, and the constants make whole rounds.
  virtual std::shared_ptr<const hash::Permutation> poseidon2(uint32_t width,
                                                             const hash::RoundConstants& constants) const = 0;

 protected:
  ~HashTable() = default;
};

}  // namespace zks
