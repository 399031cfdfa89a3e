// The one list of fields and groups, and the step from a run-time id to a type.
#pragma once

#include "math/curve/bls12_377.hpp"
#include "math/curve/bls12_381.hpp"
#include "math/curve/bn254.hpp"
#include "math/field/field31.hpp"
#include "math/field/goldilocks.hpp"

namespace zks {

// The values are those of zks_field and zks_group.
enum class FieldId : uint32_t {};
enum class GroupId : uint32_t {};

// CMake defines each ZKS_WITH_ macro as 0 or 1.
template <class T, uint32_t kIdValue, int kBuiltValue>
struct Listed {
  using Type = T;
  static constexpr uint32_t kId = kIdValue;
  static constexpr bool kBuilt = kBuiltValue != 0;
};

template <class... Entries>
struct Catalog {
  // Calls visitor.operator()<T>() for the type with this id, and says whether the build has one.
  template <class Visitor>
  static bool visit(uint32_t id, Visitor&& visitor) {
    return (visit_entry<Entries>(id, visitor) || ...);
  }

  static bool knows(uint32_t id) { return ((Entries::kId == id) || ...); }

 private:
  template <class Entry, class Visitor>
  static bool visit_entry([[maybe_unused]] uint32_t id, [[maybe_unused]] Visitor& visitor) {
    if constexpr (Entry::kBuilt) {
      if (Entry::kId == id) {
        visitor.template operator()<typename Entry::Type>();
        return true;
      }
    }
    return false;
  }
};

using Fields = Catalog<Listed<bn254::Fr, 1, ZKS_WITH_BN254>,          //
                       Listed<bls12_381::Fr, 2, ZKS_WITH_BLS12_381>,  //
                       Listed<bls12_377::Fr, 3, ZKS_WITH_BLS12_377>,  //
                       Listed<Goldilocks, 4, ZKS_WITH_GOLDILOCKS>,    //
                       Listed<BabyBear, 5, ZKS_WITH_BABYBEAR>,        //
                       Listed<KoalaBear, 6, ZKS_WITH_KOALABEAR>>;

using Groups = Catalog<Listed<bn254::G1, 101, ZKS_WITH_BN254>,          //
                       Listed<bn254::G2, 102, ZKS_WITH_BN254>,          //
                       Listed<bls12_381::G1, 103, ZKS_WITH_BLS12_381>,  //
                       Listed<bls12_381::G2, 104, ZKS_WITH_BLS12_381>,  //
                       Listed<bls12_377::G1, 105, ZKS_WITH_BLS12_377>,  //
                       Listed<bls12_377::G2, 106, ZKS_WITH_BLS12_377>>;

}  // namespace zks
