// One field's elements on the host: constants, arithmetic and canonical bytes.
#pragma once

#include "catalog/tables.hpp"

namespace zks {

enum class ByteOrder : uint8_t { kLittle, kBig };

using ConstBytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

// Results are canonical, and operands must be.
class FieldTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no arithmetic";

  // A caller's element, such as a root or a factor, in canonical form. Fails unless it is reduced.
  virtual Element checked(const Element& element, const char* name) const = 0;

  virtual Element from_u64(uint64_t value) const = 0;
  virtual Element generator() const = 0;
  // The default root of order 2^two_adicity.
  virtual Element largest_root() const = 0;

  virtual Element sum(const Element& a, const Element& b) const = 0;
  virtual Element difference(const Element& a, const Element& b) const = 0;
  virtual Element product(const Element& a, const Element& b) const = 0;
  // Zero gives zero.
  virtual Element inverse(const Element& a) const = 0;
  // The exponent is little-endian limbs.
  virtual Element power(const Element& base, std::span<const uint64_t> exponent) const = 0;
  Element power(const Element& base, uint64_t exponent) const { return power(base, {&exponent, 1}); }

  // An element is its integer, or those of its coefficients, in as many bytes as it is stored in. Both sides are the
  // same whole number of elements, and the same or disjoint. After an error the output is as it was.
  virtual void decode(ByteOrder order, MutableBytes elements, ConstBytes bytes) const = 0;
  virtual void encode(ByteOrder order, MutableBytes bytes, ConstBytes elements) const = 0;

 protected:
  ~FieldTable() = default;
};

}  // namespace zks
