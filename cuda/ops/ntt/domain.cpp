#include "ops/ntt/domain.hpp"

#include "ops/ntt/kernels.hpp"
#include "runtime/memory/operation.hpp"
#include "runtime/memory/tables.hpp"
#include "ops/vec/kernels.hpp"

namespace zks {
namespace {

enum class TableKind : uint8_t { kSubgroup, kCoset, kRowFactors };

template <class F>
void check_size(uint32_t log_size) {
  if (log_size > F::Params::kTwoAdicity) {
    fail(Status::kInvalidArgument, "size 2^", log_size, " is past the two-adicity of the ", F::Params::kName,
         " field, whose largest transform has 2^", F::Params::kTwoAdicity, " points");
  }
}

// table[j] = start * base^(j reversed in `bits` bits), as twiddles.
template <class F>
void fill_reversed_powers(Stream& stream, const Span& table, F start, F base, uint32_t bits) {
  std::vector<F> factors = repeated_squares(base, bits);
  std::ranges::reverse(factors);
  const MultiplyByBitFactors<F> kernel(table.as<F>(), nullptr, pow2(bits), start.as_twiddle(), factors.data());
  launch(stream, {writes(table)}, length_for(table.size()),
         [kernel](Launch on) { for_each(on, kernel.threads(), kernel); });
}

// Block j of stage s holds a polynomial modulo x^(2h) - t^2, for h = n / 2^(s+1), and its twiddle t splits that into
// x^h - t and x^h + t. That makes t = (shift * root^(j reversed in s bits))^h, which without a shift is the same for
// every s.
template <class F>
void build_table(Stream& stream, const Span& table, TableKind kind, uint32_t log_size, F root, F shift) {
  if (kind == TableKind::kRowFactors) return fill_reversed_powers(stream, table, F::one(), shift, log_size);
  if (kind == TableKind::kSubgroup) return fill_reversed_powers(stream, table, F::one(), root, log_size - 1);
  // No stage uses entry zero.
  fill_reversed_powers(stream, table.slice(0, sizeof(F)), F::one(), root, 0);
  for (uint32_t stage = log_size; stage-- > 0; root = root.square(), shift = shift.square()) {
    fill_reversed_powers(stream, table.slice(sizeof(F) << stage, sizeof(F) << stage), shift, root, stage);
  }
}

// Each stage has twice the twiddles of the one before, and for the last few, reading the larger form would cost more
// than it saves.
template <class F>
uint32_t split_stages_of(uint32_t log_size) {
  constexpr uint32_t kAlwaysSplit = 14;
  constexpr uint32_t kPlainStages = 4;
  return HasSplitForm<F> ? std::min(log_size, std::max(log_size, kAlwaysSplit + kPlainStages) - kPlainStages) : 0;
}

// The split twiddles follow the others.
template <class F>
std::pair<Span, Span> twiddles_for(Stream& stream, const Domain& domain, Direction direction, TableKind kind) {
  const F root = kind == TableKind::kRowFactors ? F::one() : domain.root.as<F>().canonical();
  const F shift = kind == TableKind::kSubgroup ? F::one() : domain.shift.as<F>().canonical();
  std::string key{'n', static_cast<char>(domain.field), static_cast<char>(domain.log_size),
                  static_cast<char>(direction), static_cast<char>(kind)};
  for (const F& value : {root, shift}) key.append(reinterpret_cast<const char*>(&value), sizeof(F));
  const auto entries = [&](uint32_t stages) { return kind == TableKind::kSubgroup ? pow2(stages) / 2 : pow2(stages); };
  const size_t plain_bytes = entries(domain.log_size) * sizeof(F);
  size_t split_bytes = 0;
  if constexpr (HasSplitForm<F>) {
    if (kind != TableKind::kRowFactors)
      split_bytes = entries(split_stages_of<F>(domain.log_size)) * sizeof(typename F::Split);
  }
  const Span both = cached_table(stream, key, plain_bytes + split_bytes, [&](const Span& table) {
    const bool inverse = direction == Direction::kInverse;
    build_table(stream, table.slice(0, plain_bytes), kind, domain.log_size, inverse ? root.inverse() : root,
                inverse ? shift.inverse() : shift);
    if constexpr (HasSplitForm<F>) {
      const SplitTwiddles<F> kernel{table.as<F>(), table.from(plain_bytes).address()};
      launch(stream, {writes(table)}, length_for(table.size()),
             [kernel, count = split_bytes / sizeof(typename F::Split)](Launch on) { for_each(on, count, kernel); });
    }
  });
  return {both.slice(0, plain_bytes), both.from(plain_bytes)};
}

}  // namespace

Domain Domain::standard(FieldId field, uint32_t log_size) {
  Domain domain{field, log_size, {}, {}};
  visit(field, [&]<class F>() {
    check_size<F>(log_size);
    static const F largest = root_of_unity<F>(F::Params::kTwoAdicity);
    domain.root = Element::of(power(largest, pow2(F::Params::kTwoAdicity - log_size)));
    domain.shift = Element::of(F::one());
  });
  return domain;
}

void Domain::check() const {
  visit(field, [&]<class F>() {
    check_size<F>(log_size);
    F value = checked_element<F>(root, "root");
    uint32_t log_order = 0;
    for (; log_order <= F::Params::kTwoAdicity && !(value == F::one()); ++log_order) value = value.square();
    if (log_order > F::Params::kTwoAdicity) {
      fail(Status::kInvalidArgument, "root must have order 2^", log_size, ", but its order is no power of two");
    }
    if (log_order != log_size) {
      fail(Status::kInvalidArgument, "root must have order 2^", log_size, ", but has order 2^", log_order);
    }
    if (checked_element<F>(shift, "shift").is_zero()) fail(Status::kInvalidArgument, "shift is zero");
  });
}

Domain Domain::raised(uint32_t log_index) const {
  Domain smaller = coset(log_index, 0);
  visit(field, [&]<class F>() { smaller.shift = Element::of(power(shift.as<F>(), pow2(log_index))); });
  return smaller;
}

Domain Domain::coset(uint32_t log_index, size_t residue) const {
  Domain smaller{field, log_size - log_index, {}, {}};
  visit(field, [&]<class F>() {
    smaller.root = Element::of(power(root.as<F>(), pow2(log_index)));
    smaller.shift = Element::of(shift.as<F>() * power(root.as<F>(), residue));
  });
  return smaller;
}

Domain Domain::without_shift() const {
  Domain subgroup = *this;
  visit(field, [&]<class F>() { subgroup.shift = Element::of(F::one()); });
  return subgroup;
}

Tables tables_for(Stream& stream, const Domain& domain, Direction direction, Network network) {
  Tables tables;
  if (domain.log_size == 0) return tables;
  visit(domain.field, [&]<class F>() {
    const bool shifted = !(domain.shift.as<F>() == F::one());
    const bool natural_coefficients = (direction == Direction::kForward) == (network == Network::kCooleyTukey);
    tables.root_node = shifted && natural_coefficients ? 1 : 0;
    tables.split_stages = split_stages_of<F>(domain.log_size);
    std::tie(tables.twiddles, tables.split_twiddles) =
        twiddles_for<F>(stream, domain, direction, tables.root_node == 1 ? TableKind::kCoset : TableKind::kSubgroup);
    if (shifted && !natural_coefficients)
      tables.row_factors = twiddles_for<F>(stream, domain, direction, TableKind::kRowFactors).first;
  });
  return tables;
}

}  // namespace zks
