#include "ops/ntt/twiddles.hpp"

#include "ops/ntt/sliced.hpp"
#include "ops/ntt/slices.hpp"
#include "ops/ntt/streamed.hpp"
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

size_t entries_of(TableKind kind, uint32_t stages) {
  return kind == TableKind::kSubgroup ? pow2(stages) / 2 : pow2(stages);
}

enum class Form : uint8_t { kPlain, kMatrices, kBetween, kShoup };

// What a table does not depend on is zero.
struct Key {
  // Keeps it apart from the cache's other keys.
  char family = 'n';
  Form form;
  Direction direction;
  TableKind kind;
  FieldId field;
  uint32_t log_size;
  // The passes of kBetween, or the stages of kShoup.
  uint32_t count;
  Element root;
  Element shift;

  Key(Form form, const Domain& domain, Direction direction, TableKind kind, uint32_t count = 0)
      : form(form),
        direction(direction),
        kind(kind),
        field(domain.field),
        log_size(domain.log_size),
        count(count),
        root(kind == TableKind::kRowFactors ? Element() : domain.canonical_root()),
        shift(kind == TableKind::kSubgroup ? Element() : domain.canonical_shift()) {}

  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof(Key)}; }
};
static_assert(std::has_unique_object_representations_v<Key>);

Domain directed(const Domain& domain, Direction direction) {
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  const auto of = [&](const Element& value) {
    return direction == Direction::kInverse ? numbers.inverse(value) : value;
  };
  return {domain.field, domain.log_size, of(domain.canonical_root()), of(domain.canonical_shift())};
}

// The plain twiddles and the split ones, which follow them in one table.
std::pair<Span, Span> fetch(Stream& stream, const Domain& domain, Direction direction, TableKind kind) {
  const NttTable& kernels = table_for<NttTable>(domain.field);
  const size_t plain_bytes = entries_of(kind, domain.log_size) * element_bytes(domain.field);
  const size_t split_bytes =
      kind == TableKind::kRowFactors ? 0 : entries_of(kind, split_stages_of(domain)) * kernels.split_twiddle_bytes();
  const Key key(Form::kPlain, domain, direction, kind);
  Span both = cached_table(stream, key.bytes(), plain_bytes + split_bytes, [&](const Span& table) {
    const Span plain = table.slice(0, plain_bytes);
    build_table(stream, plain, kind, directed(domain, direction));
    if (split_bytes != 0) kernels.split_twiddles(stream, table.from(plain_bytes), plain);
  });
  if (split_bytes == 0) return {std::move(both), Span()};
  return {both.slice(0, plain_bytes), both.from(plain_bytes)};
}

// The matrices, and the plain twiddles that they are made from, which follow them in one table.
std::pair<Span, Span> fetch_matrices(Stream& stream, const Domain& domain, Direction direction, TableKind kind) {
  const size_t count = entries_of(kind, domain.log_size);
  const size_t bytes = count * sizeof(SliceMatrix);
  const Key key(Form::kMatrices, domain, direction, kind);
  const Span both =
      cached_table(stream, key.bytes(), bytes + count * element_bytes(domain.field), [&](const Span& table) {
        build_table(stream, table.from(bytes), kind, directed(domain, direction));
        table_for<SlicedTable>(domain.field).make_matrices(stream, table.slice(0, bytes), table.from(bytes));
      });
  return {both.slice(0, bytes), both.from(bytes)};
}

// The table ends with the base of each block's powers.
Span fetch_between(Stream& stream, const Domain& domain, Direction direction, uint32_t passes) {
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  const size_t bytes = domain.size() * element_bytes(domain.field);
  const auto build = [&](const Span& table) {
    const Domain points = directed(domain, direction);
    Element scale = numbers.power(numbers.from_u64(pow2(32)), passes);
    if (direction == Direction::kInverse)
      scale = numbers.product(scale, numbers.inverse(numbers.from_u64(domain.size())));
    table_for<VecTable>(domain.field)
        .multiply_by_powers(stream, table.from(bytes), {}, points.shift, points.root, Order::kBitReversed);
    table_for<SlicedTable>(domain.field).make_block_powers(stream, table.slice(0, bytes), table.from(bytes), scale);
  };
  const Key key(Form::kBetween, domain, direction, TableKind::kCoset, passes);
  return cached_table(stream, key.bytes(), bytes + (bytes >> lower_stages_of(domain.log_size)), build).slice(0, bytes);
}

enum class ShiftPlace : uint8_t { kNowhere, kTwiddles, kRowFactors };

ShiftPlace place_of_shift(const Domain& domain, Direction direction, Network network) {
  if (domain.canonical_shift() == table_for<FieldTable>(domain.field).from_u64(1)) return ShiftPlace::kNowhere;
  const bool natural_coefficients = (direction == Direction::kForward) == (network == Network::kCooleyTukey);
  return natural_coefficients ? ShiftPlace::kTwiddles : ShiftPlace::kRowFactors;
}

}  // namespace

std::shared_ptr<const Twiddles> twiddles_for(Stream& stream, const Domain& domain, Direction direction,
                                             Network network) {
  auto twiddles = std::make_shared<Twiddles>();
  if (domain.log_size == 0) return twiddles;
  const ShiftPlace shift = place_of_shift(domain, direction, network);
  twiddles->root_node = shift == ShiftPlace::kTwiddles ? 1 : 0;
  twiddles->split_stages = split_stages_of(domain);
  std::tie(twiddles->plain, twiddles->split) =
      fetch(stream, domain, direction, twiddles->root_node == 1 ? TableKind::kCoset : TableKind::kSubgroup);
  if (shift == ShiftPlace::kRowFactors)
    twiddles->row_factors = fetch(stream, domain, direction, TableKind::kRowFactors).first;
  return twiddles;
}

bool has_row_factors(const Domain& domain, Direction direction, Network network) {
  return place_of_shift(domain, direction, network) == ShiftPlace::kRowFactors;
}

std::shared_ptr<const Twiddles> sliced_twiddles_for(Stream& stream, const Domain& domain, Direction direction,
                                                    Network network, uint32_t first_stage) try {
  // A prover has the tables of a few domains at once, and they should leave it half of its room.
  constexpr size_t kShareOfRoom = 8;
  const ShiftPlace shift = place_of_shift(domain, direction, network);
  const uint32_t lower_stages = lower_stages_of(domain.log_size);
  const uint32_t upper_stages = domain.log_size - lower_stages;
  const TableKind upper_kind = shift == ShiftPlace::kTwiddles ? TableKind::kCoset : TableKind::kSubgroup;
  const size_t matrices = entries_of(upper_kind, upper_stages) + entries_of(TableKind::kSubgroup, lower_stages);
  const size_t bytes = domain.size() * element_bytes(domain.field) + matrices * sizeof(SliceMatrix);
  if (bytes > stream.memory().account.room_alone() / kShareOfRoom) return nullptr;

  const auto passes = static_cast<uint32_t>(std::ranges::count_if(
      schedule_sliced_passes(network, {domain.log_size, first_stage, 1, 1}, shift == ShiftPlace::kRowFactors),
      [](const Pass& pass) { return pass.slicing.applies; }));
  const auto [upper_matrices, plain] = fetch_matrices(stream, domain.raised(lower_stages), direction, upper_kind);
  Twiddles twiddles{.plain = plain, .root_node = shift == ShiftPlace::kTwiddles ? 1U : 0U};
  twiddles.sliced = {
      .upper_matrices = upper_matrices,
      .lower_matrices = fetch_matrices(stream, domain.raised(upper_stages), direction, TableKind::kSubgroup).first,
      .between =
          fetch_between(stream, shift == ShiftPlace::kTwiddles ? domain : domain.without_shift(), direction, passes),
      .log_size = domain.log_size};
  if (shift == ShiftPlace::kRowFactors)
    twiddles.row_factors = fetch(stream, domain, direction, TableKind::kRowFactors).first;
  return std::make_shared<Twiddles>(std::move(twiddles));
} catch (const Error& error) {
  if (error.status() != Status::kOutOfMemory) throw;
  return nullptr;
}

Span shoup_twiddles_for(Stream& stream, const Domain& domain, Direction direction, const Twiddles& twiddles,
                        size_t width) try {
  // The last round of a column takes plain twiddles, and other passes have runs of at least 16.
  const uint32_t stages = domain.log_size - ceil_log2(ceil_div(kMinStreamedInner, width));
  const TableKind kind = twiddles.root_node == 1 ? TableKind::kCoset : TableKind::kSubgroup;
  const Key key(Form::kShoup, domain, direction, kind, stages);
  return cached_table(stream, key.bytes(), entries_of(kind, stages) * 2 * element_bytes(domain.field),
                      [&](const Span& table) {
                        table_for<StreamedTable>(domain.field).make_shoup_twiddles(stream, table, twiddles.plain);
                      });
} catch (const Error& error) {
  if (error.status() != Status::kOutOfMemory) throw;
  return {};
}

}  // namespace zks
