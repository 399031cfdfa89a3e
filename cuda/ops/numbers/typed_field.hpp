#pragma once

#include "math/field/power.hpp"
#include "ops/numbers/integer_bytes.hpp"

namespace zks {

template <ElementField F>
class TypedFieldTable final : public FieldTable {
  using Prime = PrimeSubfield<F>;

 public:
  Element checked(const Element& element, const char* name) const override {
    const F value = element.as<F>().canonical();
    if (!value.is_canonical())
      fail(Status::kInvalidArgument, name, " is not reduced modulo the ", F::Params::kName, " field");
    return Element::of(value);
  }

  Element from_u64(uint64_t value) const override { return Element::of(F::from_u64(value)); }
  Element generator() const override { return Element::of(multiplicative_generator<F>()); }

  Element largest_root() const override {
    static const F root = root_of_unity<F>(F::Params::kTwoAdicity);
    return Element::of(root);
  }

  Element sum(const Element& a, const Element& b) const override { return Element::of(a.as<F>() + b.as<F>()); }
  Element difference(const Element& a, const Element& b) const override { return Element::of(a.as<F>() - b.as<F>()); }
  Element product(const Element& a, const Element& b) const override { return Element::of(a.as<F>() * b.as<F>()); }
  Element inverse(const Element& a) const override { return Element::of(a.as<F>().inverse()); }

  Element power(const Element& base, std::span<const uint64_t> exponent) const override {
    F result = F::one();
    for (size_t limb = exponent.size(); limb-- > 0;) {
      for (int bit = 0; bit < 64 && limb + 1 < exponent.size(); ++bit) result = result.square();
      result = result * zks::power(base.as<F>(), exponent[limb]);
    }
    return Element::of(result);
  }

  void decode(ByteOrder order, MutableBytes elements, ConstBytes bytes) const override {
    for (size_t i = 0; i < bytes.size() / sizeof(Prime); ++i) {
      if (raw_at<Prime>(bytes, i, order).is_canonical()) continue;
      const size_t index = i * sizeof(Prime) / sizeof(F);
      throw ErrorAt(
          Status::kInvalidElement, index,
          "element " + std::to_string(index) + " is not below the modulus of the " + F::Params::kName + " field");
    }
    read_integers<Prime>(order, elements, bytes);
  }

  void encode(ByteOrder order, MutableBytes bytes, ConstBytes elements) const override {
    write_integers<Prime>(order, bytes, elements);
  }
};

}  // namespace zks
