#include "ops/ntt/twiddles.hpp"

#include "ops/numbers/field_table.hpp"
#include "ops/vec/table.hpp"
#include "runtime/memory/tables.hpp"

namespace zks {
namespace {

enum class TableKind : uint8_t { kSubgroup, kCoset, kRowFactors };

// Block j of stage s holds a polynomial modulo x^(2h) - t^2, for h = n / 2^(s+1), and its twiddle t splits that into
// x^h - t and x^h + t. That makes t = (shift * root^(j reversed in s bits))^h, which without a shift is the same for
// every s.
void build_table(Stream& stream, const Span& table, TableKind kind, Domain domain) {
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  // part[j] = start * base^(j reversed)
  const auto fill_reversed_powers = [&](const Span& part, const Element& start, const Element& base) {
    table_for<VecTable>(domain.field)
        .multiply_by_powers(stream, part, {}, table_for<NttTable>(domain.field).as_twiddle(start), base,
                            Order::kBitReversed);
  };
  const Element one = numbers.from_u64(1);
  if (kind == TableKind::kRowFactors) return fill_reversed_powers(table, one, domain.shift);
  if (kind == TableKind::kSubgroup) return fill_reversed_powers(table, one, domain.root);
  const size_t bytes = element_bytes(domain.field);
  // No stage uses entry zero.
  fill_reversed_powers(table.slice(0, bytes), one, one);
  for (; domain.log_size > 0; domain = domain.raised(1)) {
    const size_t stage_bytes = bytes << (domain.log_size - 1);
    fill_reversed_powers(table.slice(stage_bytes, stage_bytes), domain.shift, domain.root);
  }
}

// Each stage has twice the twiddles of the one before, and for the last few, reading the larger form would cost more
// than it saves.
uint32_t split_stages_of(const Domain& domain) {
  constexpr uint32_t kAlwaysSplit = 14;
  constexpr uint32_t kPlainStages = 4;
  if (table_for<NttTable>(domain.field).split_twiddle_bytes() == 0) return 0;
  return std::min(domain.log_size, std::max(domain.log_size, kAlwaysSplit + kPlainStages) - kPlainStages);
}

// The plain twiddles and the split ones, which follow them in one table.
std::pair<Span, Span> fetch(Stream& stream, const Domain& domain, Direction direction, TableKind kind) {
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  const NttTable& kernels = table_for<NttTable>(domain.field);
  // What the table does not depend on is left out of its key.
  const Element root = kind == TableKind::kRowFactors ? Element() : domain.canonical_root();
  const Element shift = kind == TableKind::kSubgroup ? Element() : domain.canonical_shift();
  std::string key{'n', static_cast<char>(domain.field), static_cast<char>(domain.log_size),
                  static_cast<char>(direction), static_cast<char>(kind)};
  for (const Element& value : {root, shift}) key.append(reinterpret_cast<const char*>(&value), sizeof(value));
  const auto entries = [&](uint32_t stages) { return kind == TableKind::kSubgroup ? pow2(stages) / 2 : pow2(stages); };
  const size_t plain_bytes = entries(domain.log_size) * element_bytes(domain.field);
  const size_t split_bytes =
      kind == TableKind::kRowFactors ? 0 : entries(split_stages_of(domain)) * kernels.split_twiddle_bytes();
  const Span both = cached_table(stream, key, plain_bytes + split_bytes, [&](const Span& table) {
    const auto directed = [&](const Element& value) {
      return direction == Direction::kInverse ? numbers.inverse(value) : value;
    };
    const Span plain = table.slice(0, plain_bytes);
    build_table(stream, plain, kind, {domain.field, domain.log_size, directed(root), directed(shift)});
    if (split_bytes != 0) kernels.split_twiddles(stream, table.from(plain_bytes), plain);
  });
  return {both.slice(0, plain_bytes), both.from(plain_bytes)};
}

}  // namespace

Twiddles twiddles_for(Stream& stream, const Domain& domain, Direction direction, Network network) {
  Twiddles twiddles;
  if (domain.log_size == 0) return twiddles;
  const bool shifted = domain.canonical_shift() != table_for<FieldTable>(domain.field).from_u64(1);
  const bool natural_coefficients = (direction == Direction::kForward) == (network == Network::kCooleyTukey);
  twiddles.root_node = shifted && natural_coefficients ? 1 : 0;
  twiddles.split_stages = split_stages_of(domain);
  std::tie(twiddles.plain, twiddles.split) =
      fetch(stream, domain, direction, twiddles.root_node == 1 ? TableKind::kCoset : TableKind::kSubgroup);
  if (shifted && !natural_coefficients)
    twiddles.row_factors = fetch(stream, domain, direction, TableKind::kRowFactors).first;
  return twiddles;
}

}  // namespace zks
