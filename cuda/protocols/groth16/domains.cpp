#include "protocols/groth16/domains.hpp"

#include "ops/numbers/field_table.hpp"

namespace zks {
namespace {

// number^((p - 1) / 2^log_order)
Element root_from(const FieldTable& field, const Element& number, uint32_t log_order) {
  Element exponent = field.difference({}, field.from_u64(1));
  const MutableBytes bytes = std::as_writable_bytes(std::span(exponent.limbs));
  field.encode(ByteOrder::kLittle, bytes, bytes);
  for (uint32_t halving = 0; halving < log_order; ++halving) {
    for (size_t i = 0; i < std::size(exponent.limbs); ++i)
      exponent.limbs[i] =
          exponent.limbs[i] >> 1 | (i + 1 < std::size(exponent.limbs) ? exponent.limbs[i + 1] << 63 : 0);
  }
  return field.power(number, exponent.limbs);
}

// By Euler's criterion.
Element smallest_non_residue(const FieldTable& field) {
  uint64_t number = 2;
  while (root_from(field, field.from_u64(number), 1) == field.from_u64(1)) ++number;
  return field.from_u64(number);
}

}  // namespace

Domain quotient_coset(FieldId field, uint32_t log_size, Reduction reduction, Roots roots) {
  const FieldTable& numbers = table_for<FieldTable>(field);
  const Element number = roots == Roots::kOfGenerator ? numbers.generator() : smallest_non_residue(numbers);
  Domain coset = Domain::standard(field, log_size);
  coset.root = root_from(numbers, number, log_size);
  coset.shift = numbers.generator();
  if (reduction == Reduction::kOddValues) {
    // At the largest size no root has twice the order, and snarkjs shifts by this square.
    coset.shift = log_size < entry_of(field).two_adicity ? root_from(numbers, number, log_size + 1)
                                                         : numbers.product(number, number);
  }
  return coset;
}

}  // namespace zks
