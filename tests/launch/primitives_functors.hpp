// What the tests of the primitives combine and sort.
#pragma once

#include "math/curve/bn254.hpp"

namespace zks::test {

struct Product {
  ZKS_INLINE bn254::Fr operator()(const bn254::Fr& a, const bn254::Fr& b) const { return a * b; }
};

// The map x -> scale * x + offset. Composing them is associative but not commutative, so a scan's order shows.
struct LinearMap {
  uint32_t scale;
  uint32_t offset;
};

struct Compose {
  ZKS_INLINE LinearMap operator()(const LinearMap& first, const LinearMap& second) const {
    return {first.scale * second.scale, first.offset * second.scale + second.offset};
  }
};

// Many maps are equal in this order, so a sort's stability shows.
struct ByTopOfScale {
  ZKS_INLINE bool operator()(const LinearMap& a, const LinearMap& b) const { return a.scale >> 24 < b.scale >> 24; }
};

}  // namespace zks::test
