#include "ops/expression/points.hpp"

#include "ops/numbers/field_table.hpp"
#include "ops/vec/table.hpp"
#include "runtime/memory/tables.hpp"

namespace zks::expression {

// The position h * 2^low_bits + l has the row of that number, or in bit-reversed order the row
// reversed(l) * 2^high_bits + reversed(h).
PointFactors point_factors(Stream& stream, const Domain& domain, Order order) {
  const uint32_t low_bits = domain.log_size / 2;
  const uint32_t high_bits = domain.log_size - low_bits;
  const auto bytes = static_cast<uint32_t>(element_bytes(domain.field));
  const size_t low_bytes = size_t{bytes} << low_bits;
  const Element root = domain.canonical_root();
  const Element shift = domain.canonical_shift();
  std::string key{'x', static_cast<char>(domain.field), static_cast<char>(domain.log_size), static_cast<char>(order)};
  for (const Element& value : {root, shift}) key.append(reinterpret_cast<const char*>(&value), sizeof(value));

  const Span tables = cached_table(stream, key, low_bytes + (size_t{bytes} << high_bits), [&](const Span& table) {
    const FieldTable& numbers = table_for<FieldTable>(domain.field);
    const VecTable& vectors = table_for<VecTable>(domain.field);
    const bool is_natural = order == Order::kNatural;
    vectors.multiply_by_powers(stream, table.slice(0, low_bytes), {}, numbers.from_u64(1),
                               is_natural ? root : numbers.power(root, pow2(high_bits)), order);
    vectors.multiply_by_powers(stream, table.from(low_bytes), {}, shift,
                               is_natural ? numbers.power(root, pow2(low_bits)) : root, order);
  });
  const auto start = reinterpret_cast<uintptr_t>(tables.address());
  return {.tables = tables,
          .low = {.origin = start, .row_stride = bytes, .map = {.mask = static_cast<uint32_t>(low_mask(low_bits))}},
          .high = {.origin = start + low_bytes, .row_stride = bytes, .map = {.shift = low_bits}}};
}

}  // namespace zks::expression
