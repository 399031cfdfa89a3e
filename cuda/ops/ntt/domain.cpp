#include "ops/ntt/domain.hpp"

#include <optional>

#include "ops/ntt/table.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks {
namespace {

void check_size(FieldId field, uint32_t log_size) {
  table_for<NttTable>(field);
  const FieldEntry& entry = entry_of(field);
  if (log_size > entry.two_adicity) {
    fail(Status::kInvalidArgument, "size 2^", log_size, " is past the two-adicity of the ", entry.name,
         " field, whose largest transform has 2^", entry.two_adicity, " points");
  }
}

}  // namespace

Domain Domain::standard(FieldId field, uint32_t log_size) {
  check_size(field, log_size);
  const FieldTable& numbers = table_for<FieldTable>(field);
  return {field, log_size, numbers.power(numbers.largest_root(), pow2(entry_of(field).two_adicity - log_size)),
          numbers.from_u64(1)};
}

void Domain::check() const {
  // A plan is used again and again, and its squarings would show in the time of a small transform.
  thread_local std::optional<Domain> latest_valid;
  if (latest_valid == *this) return;
  check_size(field, log_size);
  const FieldTable& numbers = table_for<FieldTable>(field);
  const Element one = numbers.from_u64(1);
  // An extension has roots of a somewhat higher order than its transforms may.
  const uint32_t most = entry_of(field).two_adicity + ceil_log2(entry_of(field).degree);
  Element value = canonical_root();
  uint32_t log_order = 0;
  for (; log_order <= most && value != one; ++log_order) value = numbers.product(value, value);
  if (log_order > most) {
    fail(Status::kInvalidArgument, "root must have order 2^", log_size, ", but its order is no power of two");
  }
  if (log_order != log_size) {
    fail(Status::kInvalidArgument, "root must have order 2^", log_size, ", but has order 2^", log_order);
  }
  if (canonical_shift() == Element()) fail(Status::kInvalidArgument, "shift is zero");
  latest_valid = *this;
}

Domain Domain::raised(uint32_t log_index) const {
  const FieldTable& numbers = table_for<FieldTable>(field);
  return {field, log_size - log_index, numbers.power(canonical_root(), pow2(log_index)),
          numbers.power(canonical_shift(), pow2(log_index))};
}

Domain Domain::coset(uint32_t log_index, size_t residue) const {
  const FieldTable& numbers = table_for<FieldTable>(field);
  return {field, log_size - log_index, numbers.power(canonical_root(), pow2(log_index)),
          numbers.product(canonical_shift(), numbers.power(canonical_root(), residue))};
}

Domain Domain::without_shift() const { return {field, log_size, root, table_for<FieldTable>(field).from_u64(1)}; }

// A root of an order that the base field has lies in the base field, so only the shift can be outside it.
Domain Domain::in_smallest_field() const {
  const Domain narrow{entry_of(field).base, log_size, root, shift};
  return narrow.field != field && narrow.canonical_shift() == canonical_shift() ? narrow : *this;
}

Element Domain::canonical_root() const { return table_for<FieldTable>(field).checked(root, "root"); }
Element Domain::canonical_shift() const { return table_for<FieldTable>(field).checked(shift, "shift"); }

}  // namespace zks
