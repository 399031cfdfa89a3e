#include "polynomial/reference.hpp"

namespace zks::test {
namespace {

using namespace poly;

ZKS_SHARDED_SUITE(Polynomials);

#define FOR_EACH_CASE(...) for_each_case([this](size_t count) { return streams(count); }, __VA_ARGS__)

HostColumns poisoned(const PolynomialCase& c) {
  HostColumns columns;
  for (const ColumnShape& shape : c.shapes)
    columns.insert(columns.end(), shape.width, Data(shape.height * c.in.bytes, 3));
  return columns;
}

// The states of a scan are right if they begin with the start, and each follows from the one before.
void check_scan(const PolynomialCase& c, ScanOp op, Prefix prefix, bool has_starts) {
  const PolynomialReference& in = c.in;
  const HostColumns columns = in.columns(c.seed, c.shapes);
  const size_t width = columns.size();
  const Data starts =
      has_starts ? in.random(c.seed, width) : in.repeated(op == ScanOp::kSum ? in.zeros(1) : in.one(), width);
  const Data room = in.random(1, width);
  const Span totals = c.anywhere(room);
  const PlacedColumns input = c.place(columns);
  const bool in_place = has_starts != (op == ScanOp::kSum);
  const PlacedColumns output = in_place ? input : c.place(poisoned(c));
  scan({in.field, op, prefix, output.matrices(), in_place ? Matrices() : input.matrices(),
        has_starts ? c.anywhere(starts) : Span(), totals});
  const HostColumns got = output.download();
  const Data got_totals = contents(totals);
  for (size_t i = 0; i < width; ++i) {
    const size_t rows = in.length(columns[i]);
    const Data states =
        prefix == Prefix::kInclusive ? joined({in.at(starts, i), got[i]}) : joined({got[i], in.at(got_totals, i)});
    const Data before = in.at(states, 0, rows);
    const Data after = op == ScanOp::kSum ? in.add(before, columns[i]) : in.multiply(before, columns[i]);
    ASSERT_TRUE(same(states, joined({in.at(starts, i), after}))) << "column " << i;
    ASSERT_TRUE(same(in.at(got_totals, i), in.at(after, rows - 1)));
  }
  ASSERT_TRUE(in_place || input.download() == columns);
}

// dividend = quotient * (x^degree - constant) + remainder, where the last rows of the quotient are zero.
void check_quotient(const PolynomialReference& in, const Data& dividend, const Data& quotient, const Data& remainder,
                    const Data& constant) {
  const Data padded = joined({dividend, Data(remainder.size())});
  const Data shifted = in.add(padded, in.scaled(joined({quotient, Data(remainder.size())}), constant));
  ASSERT_TRUE(same(joined({remainder, quotient}), shifted));
  ASSERT_TRUE(same(part(quotient, quotient.size() - remainder.size(), remainder.size()), Data(remainder.size())));
}

void check_linear_division(const PolynomialCase& c, const Data& points) {
  const HostColumns columns = c.sub.columns(c.seed, c.shapes);
  const Data room = c.in.random(1, columns.size());
  const Span remainders = c.anywhere(room);
  const PlacedColumns dividends = c.place(columns);
  const bool in_place = c.sub.field == c.in.field && c.in.length(points) == 1;
  const PlacedColumns quotients = in_place ? dividends : c.place(poisoned(c));
  divide_columns_by_linear({c.in.field, c.sub.field, quotients.matrices(), remainders,
                            in_place ? Matrices() : dividends.matrices(), c.anywhere(points)});
  const HostColumns got = quotients.download();
  const Data got_remainders = contents(remainders);
  for (size_t i = 0; i < columns.size(); ++i) {
    check_quotient(c.in, c.in.embedded(columns[i], c.sub.field), got[i], c.in.at(got_remainders, i),
                   c.in.at(points, i % c.in.length(points)));
  }
}

// The placed columns stand for these coefficients.
void check_values(const PolynomialCase& c, const PlacedColumns& placed, const HostColumns& coefficients,
                  const Data& points, const std::optional<Coset>& coset) {
  std::vector<Data> expected;
  for (size_t p = 0; p < c.in.length(points); ++p) {
    for (const Data& column : coefficients)
      expected.push_back(c.in.value(c.in.embedded(column, c.sub.field), c.in.at(points, p)));
  }
  const Data room = c.in.random(1, expected.size());
  const Span values = c.anywhere(room);
  evaluate_columns({c.in.field, c.sub.field, values, placed.matrices(), c.anywhere(points), coset});
  ASSERT_TRUE(same(contents(values), joined(expected)));
}

void check_combination(const PolynomialCase& c, const PlacedColumns& placed, const HostColumns& columns,
                       Weighting weighting, Update update) {
  const PolynomialReference& in = c.in;
  const Data weights = in.random(c.seed, weighting == Weighting::kEach ? columns.size() : 1);
  const size_t rows =
      std::ranges::max(c.shapes, {}, &ColumnShape::height).height + (update == Update::kAdd ? 0 : c.seed % 3);
  const Data before = in.columns(2, std::array{ColumnShape{Form::kVectors, 1, rows}})[0];
  Data expected = update == Update::kAdd ? before : in.zeros(rows);
  Data power = in.one();
  for (size_t i = 0; i < columns.size(); ++i, power = in.multiply(power, in.at(weights, 0))) {
    Data term =
        in.scaled(in.embedded(columns[i], c.sub.field), weighting == Weighting::kEach ? in.at(weights, i) : power);
    term.resize(expected.size());
    expected = in.add(expected, term);
  }
  const PlacedColumns output(c.streams, c.seed + 1, before, in.bytes);
  combine_columns({in.field, c.sub.field, output.parts(), placed.matrices(), c.anywhere(weights), weighting, update});
  ASSERT_TRUE(same(output.download()[0], expected));
}

// A coset of the subfield, and its points in its order.
std::pair<Coset, Data> coset_for(PolynomialCase& c, uint32_t log_size) {
  for (ColumnShape& shape : c.shapes) shape.height = pow2(log_size);
  Coset coset{Domain::standard(c.sub.field, log_size), c.seed % 4 < 2 ? Order::kBitReversed : Order::kNatural};
  coset.domain.shift = element_at(c.sub.field, c.sub.random(c.seed, 1), 0);
  if (log_size == 0) return {coset, c.sub.random(c.seed, 1)};
  const Data x = joined({c.sub.zeros(1), c.sub.one(), c.sub.zeros(pow2(log_size) - 2)});
  const Data points = reference_ntt(c.sub.field, x, coset.domain.shift);
  return {coset, coset.order == Order::kNatural ? points : bit_reversed(points, c.sub.bytes)};
}

void check_coset_values(PolynomialCase& c, uint32_t log_size) {
  const auto [coset, domain_points] = coset_for(c, log_size);
  const HostColumns coefficients = c.sub.columns(c.seed, c.shapes);
  HostColumns values;
  for (const Data& column : coefficients) {
    const Data natural = reference_ntt(c.sub.field, column, coset.domain.shift);
    values.push_back(coset.order == Order::kNatural ? natural : bit_reversed(natural, c.sub.bytes));
  }
  const Data inside = c.in.embedded(c.sub.at(domain_points, c.seed % pow2(log_size)), c.sub.field);
  check_values(c, c.place(values), coefficients, joined({c.in.random(3, 1), inside, c.in.zeros(1)}), coset);
}

TEST_P(Polynomials, PrefixSumsAndProducts) {
  FOR_EACH_CASE([](const PolynomialCase& c) {
    check_scan(c, ScanOp::kSum, c.seed % 2 == 0 ? Prefix::kInclusive : Prefix::kExclusive, c.seed % 3 == 0);
    check_scan(c, ScanOp::kProduct, c.seed % 2 == 0 ? Prefix::kExclusive : Prefix::kInclusive, c.seed % 3 != 0);
  });
}

TEST_P(Polynomials, DivisionByLinearFactors) {
  FOR_EACH_CASE([](const PolynomialCase& c) {
    const size_t width = c.shapes[0].width + c.shapes[1].width;
    check_linear_division(c, c.in.random(2, 1));
    check_linear_division(c, joined({c.in.random(2, width - 1), c.in.zeros(1)}));
  });
}

TEST_P(Polynomials, ValuesAndCombinationsOfCoefficients) {
  FOR_EACH_CASE([](const PolynomialCase& c) {
    const HostColumns columns = c.sub.columns(c.seed, c.shapes);
    const PlacedColumns placed = c.place(columns);
    check_values(c, placed, columns, joined({c.in.random(3, 2), c.in.zeros(1)}), {});
    check_combination(c, placed, columns, Weighting::kEach, c.seed % 2 == 0 ? Update::kAdd : Update::kOverwrite);
    check_combination(c, placed, columns, Weighting::kPowers, c.seed % 2 == 0 ? Update::kOverwrite : Update::kAdd);
  });
}

TEST_P(Polynomials, ValuesFromACosetAtPointsInsideAndOutsideIt) {
  FOR_EACH_CASE([](PolynomialCase& c) {
    if (entry_of(c.in.field).has_transform) check_coset_values(c, c.seed % 9);
  });
}

TEST_P(Polynomials, CoefficientsDividedByAVanishingPolynomial) {
  FOR_EACH_CASE([](const PolynomialCase& c) {
    const size_t rows = std::min(c.shapes[0].height, c.shapes[1].height);
    const size_t degree = std::max<size_t>(rows / (1 + c.seed % 5), 1);
    const Data constant = c.in.random(2, 1);
    const HostColumns columns = c.in.columns(c.seed, c.shapes);
    const PlacedColumns placed = c.place(columns);
    const PlacedColumns without_remainders = c.place(columns);
    const Data room = c.in.random(1, columns.size() * degree);
    const Span remainders = c.anywhere(room);
    divide_columns_by_vanishing({c.in.field, placed.matrices(), remainders, degree, host(constant)});
    divide_columns_by_vanishing({c.in.field, without_remainders.matrices(), {}, degree, host(constant)});
    const HostColumns got = placed.download();
    const Data got_remainders = contents(remainders);
    for (size_t i = 0; i < columns.size(); ++i)
      check_quotient(c.in, columns[i], got[i], c.in.at(got_remainders, i * degree, degree), constant);
    ASSERT_TRUE(without_remainders.download() == got);
  });
}

TEST_P(Polynomials, ValuesDividedByAVanishingPolynomial) {
  FOR_EACH_CASE([](PolynomialCase& c) {
    if (!entry_of(c.in.field).has_transform) return;
    const uint32_t log_size = c.seed % 9;
    const uint32_t log_degree = log_size - std::min<uint32_t>(log_size, c.seed % 8);
    const auto [coset, points] = coset_for(c, log_size);
    const Data constant = c.seed % 2 == 0 ? c.in.one() : c.in.random(1000, 1);
    Data powers = c.in.embedded(points, c.sub.field);
    for (uint32_t i = 0; i < log_degree; ++i) powers = c.in.multiply(powers, powers);
    const Data inverses = c.in.inverse(c.in.subtract(powers, c.in.repeated(constant, pow2(log_size))));
    const HostColumns columns = c.in.columns(c.seed, c.shapes);
    const PlacedColumns placed = c.place(columns);
    divide_columns_by_vanishing({c.in.field, placed.matrices(), {}, pow2(log_degree), host(constant), coset});
    const HostColumns got = placed.download();
    for (size_t i = 0; i < columns.size(); ++i) ASSERT_TRUE(same(got[i], c.in.multiply(columns[i], inverses)));
  });
}

// Elements drawn from a few, so that they repeat.
Data drawn_from(const PolynomialReference& in, const Data& pool, uint64_t seed, size_t count) {
  std::mt19937_64 random(seed);
  Data drawn = in.zeros(count);
  for (size_t i = 0; i < count; ++i)
    std::copy_n(&pool[random() % in.length(pool) * in.bytes], in.bytes, &drawn[i * in.bytes]);
  return drawn;
}

// How often each element occurs, by its plain form as big-endian bytes.
class Census {
 public:
  explicit Census(const PolynomialReference& in) : in_(in) {}

  void add(const Data& elements) {
    for (const Data& key : keys_of(elements)) ++counts_[key];
  }

  // Each count goes to the first element that asks for it.
  Data take(const Data& elements) {
    std::vector<size_t> taken;
    for (const Data& key : keys_of(elements)) taken.push_back(std::exchange(counts_[key], 0));
    return as_elements(taken);
  }

  Data left() const {
    size_t total = 0;
    for (const auto& [key, count] : counts_) total += count;
    return as_elements({total});
  }

  // Read as a stored form, the integer 1 is 1 / R.
  std::vector<Data> keys_of(const Data& elements) const {
    const Data plain = in_.scaled(elements, unit());
    std::vector<Data> keys;
    for (size_t i = 0; i < in_.length(plain); ++i) std::ranges::reverse(keys.emplace_back(in_.at(plain, i)));
    return keys;
  }

 private:
  Data unit() const { return bytes_of(in_.field, Element{{1}}); }

  Data as_elements(const std::vector<size_t>& counts) const {
    Data plain = in_.zeros(counts.size());
    for (size_t i = 0; i < counts.size(); ++i) store(&plain[i * in_.bytes], static_cast<uint32_t>(counts[i]));
    return in_.scaled(plain, in_.inverse(unit()));
  }

  PolynomialReference in_;
  std::map<Data, size_t> counts_;
};

// Uniform elements, edges, and the plain integers 1 and 2, which differ only in their lowest word.
Data pool_of(const PolynomialReference& in, size_t count) {
  const Data uniform = in.columns(1, std::array{ColumnShape{Form::kVectors, 2, count}})[1];
  return joined({in.one(), in.add(in.one(), in.one()), uniform, in.canonical(uniform)});
}

void check_sort(const PolynomialCase& c, size_t length, size_t distinct) {
  const Data elements = drawn_from(c.in, pool_of(c.in, distinct), c.seed, length);
  const PlacedColumns input(c.streams, 1, elements, c.in.bytes);
  const PlacedColumns sorted(c.streams, 2, elements, c.in.bytes);
  const PlacedColumns runs(c.streams, 3, elements, c.in.bytes);
  sort_elements({c.in.field, sorted.parts(), runs.parts(), input.parts()});
  ASSERT_TRUE(same(input.download()[0], elements));
  Census census(c.in);
  census.add(elements);
  std::vector<Data> expected = census.keys_of(elements);
  std::ranges::sort(expected);
  const Data got = sorted.download()[0];
  ASSERT_TRUE(census.keys_of(got) == expected);
  ASSERT_TRUE(same(got, c.in.canonical(got)));
  ASSERT_TRUE(same(runs.download()[0], census.take(got)));
  sort_elements({c.in.field, input.parts()});
  ASSERT_TRUE(same(input.download()[0], got));
}

TEST_P(Polynomials, SortingWithMultiplicities) {
  FOR_EACH_CASE([this](const PolynomialCase& c) {
    // A GPU merges only past a tile of some thousand keys.
    const size_t scale = on_gpu() && c.streams.size() == 3 ? 20 : 1;
    if (c.sub.field == c.in.field) check_sort(c, scale * c.shapes[0].height, scale * 20);
  });
}

TEST_P(Polynomials, MultiplicitiesOfATableWithRepeatsAndGaps) {
  FOR_EACH_CASE([](const PolynomialCase& c) {
    const Data pool = pool_of(c.in, 20);
    const Data table = drawn_from(c.in, pool, c.seed, 1 + c.seed % 4 * 20);
    Census census(c.in);
    HostColumns values;
    for (const Data& column : poisoned(c)) {
      values.push_back(drawn_from(c.in, c.seed % 3 == 0 ? table : pool, values.size(), c.in.length(column)));
      census.add(values.back());
    }
    const PlacedColumns multiplicities(c.streams, 1, table, c.in.bytes);
    const Data room = c.in.random(1, 1);
    const Span missing = c.anywhere(room);
    count_multiplicities({c.in.field, multiplicities.parts(), missing,
                          PlacedColumns(c.streams, 2, table, c.in.bytes).parts(), c.place(values).matrices()});
    ASSERT_TRUE(same(multiplicities.download()[0], census.take(table)));
    ASSERT_TRUE(same(contents(missing), census.left()));
  });
}

ZKS_SUITE_ON(LargePolynomials, "cpu", "gpu");

// The fields that have the cheapest reference stand for all, except on a GPU.
std::vector<FieldId> large_fields(bool on_gpu) {
  return on_gpu ? kAllFields
                : std::vector{kBabyBear,
                              built(field_entries(), [](const FieldEntry& entry) { return entry.degree == 4; })[0]};
}

// Several tiles, whole batches of terms, and tables of offsets and weights that are too long for a kernel's parameters.
TEST_P(LargePolynomials, ThousandsOfColumns) {
  for (const FieldId field : large_fields(on_gpu())) {
    for (const Form form : {Form::kVectors, Form::kRowMajor, Form::kColumnMajor}) {
      const PolynomialCase c{
          {field}, {entry_of(field).base}, streams(1), static_cast<uint64_t>(form), {{form, 1100, 40}}};
      const HostColumns columns = c.sub.columns(1, c.shapes);
      const PlacedColumns placed = c.place(columns);
      check_values(c, placed, columns, c.in.random(3, 1), {});
      check_combination(c, placed, columns, Weighting::kEach, Update::kOverwrite);
      check_linear_division(c, c.in.random(2, columns.size()));
    }
  }
}

// More chunks than one launch adds up.
TEST_P(LargePolynomials, TallColumns) {
  for (const FieldId field : large_fields(on_gpu())) {
    PolynomialCase c{
        {field}, {entry_of(field).base}, streams(1), 1, {{Form::kRowMajor, 2, 70001}, {Form::kColumnMajor, 5, 4099}}};
    const HostColumns columns = c.sub.columns(1, c.shapes);
    const PlacedColumns placed = c.place(columns);
    check_values(c, placed, columns, c.in.random(3, 2), {});
    check_combination(c, placed, columns, Weighting::kPowers, Update::kAdd);
    c.streams = streams(3);
    if (entry_of(field).has_transform) check_coset_values(c, 13);
  }
}

// From 2^21 elements on, the chunks of a scan are longer.
TEST_P(LargePolynomials, ScansWithLongChunks) {
  for (const FieldId field : on_gpu() ? std::vector{kBabyBear, kBn254} : std::vector{kBabyBear}) {
    const PolynomialCase c{{field}, {field}, streams(1), 1, {{Form::kVectors, 1, (1 << 21) + 37}}};
    check_scan(c, ScanOp::kProduct, Prefix::kExclusive, true);
    check_linear_division(c, c.in.random(2, 1));
  }
}

// The strict driver runs nothing until the host waits, so whatever has run shows a wait.
TEST(StrictPolynomials, NoCallWaitsAndManyVectorsShareTheirLaunches) {
  Strict strict;
  const PolynomialCase c{{kBabyBear}, {kBabyBear}, strict.tested_streams({0, 1, 2}), 2, {{Form::kVectors, 60, 64}}};
  const PlacedColumns placed = c.place(c.in.columns(1, c.shapes));
  const PlacedColumns first(c.streams, 1, c.in.random(1, 64), 4);
  const PlacedColumns second(c.streams, 2, c.in.random(2, 64), 4);
  const Span results = Span::allocate(*c.streams[1], 60 * 4);
  const Data point = c.in.random(3, 1);
  Coset coset{Domain::standard(kBabyBear, 6), Order::kBitReversed};
  const Matrices columns = placed.matrices();
  const std::function<void()> calls[] = {
      [&] { scan({.field = kBabyBear, .op = ScanOp::kProduct, .output = columns, .totals = results}); },
      [&] { evaluate_columns({kBabyBear, kBabyBear, results, columns, host(point)}); },
      [&] { evaluate_columns({kBabyBear, kBabyBear, results, columns, host(point), coset}); },
      [&] { combine_columns({kBabyBear, kBabyBear, first.parts(), columns, host(point), Weighting::kPowers}); },
      [&] { divide_columns_by_linear({kBabyBear, kBabyBear, columns, results, {}, host(point)}); },
      [&] { divide_columns_by_vanishing({kBabyBear, columns, {}, 16, host(point)}); },
      [&] { divide_columns_by_vanishing({kBabyBear, columns, {}, 16, host(point), coset}); },
      [&] { sort_elements({kBabyBear, first.parts(), second.parts()}); },
      [&] { count_multiplicities({kBabyBear, first.parts(), results.slice(0, 4), second.parts(), columns}); }};
  const auto& graph = strict.driver().graph();
  const auto count_from = [&](size_t begin, auto is_counted) {
    return std::count_if(graph.begin() + static_cast<ptrdiff_t>(begin), graph.end(), is_counted);
  };
  const size_t before_all = graph.size();
  for (const auto& call : calls) {
    const size_t before = graph.size();
    call();
    EXPECT_LT(count_from(before, [](const auto& node) { return node.work != StrictDriver::Work::kOther; }), 40);
  }
  EXPECT_EQ(count_from(before_all, [](const auto& node) { return node.awaited_at != SIZE_MAX; }), 0);
}

TEST_P(Polynomials, BadOperandsAreErrorsThatLeaveTheData) {
  const CudaStreams set = streams(2);
  const Data data = random_elements(kBn254, 1, 8);
  const Span all = upload(*set[0], data);
  const Span other = upload(*set[0], data);
  const Span one = host(data).slice(0, 32);
  using List = std::vector<poly::Matrix>;
  const List vector{{{all}}};
  const auto scan_of = [&](const List& output, const List& input = {}, const Span& starts = {},
                           const Span& totals = {}) {
    return [=] { scan({kBn254, ScanOp::kSum, Prefix::kInclusive, output, input, starts, totals}); };
  };
  using enum Status;
  EXPECT_TRUE(fails(scan_of({}), kInvalidArgument, {"output has no columns"}));
  EXPECT_TRUE(fails(scan_of({{{all}}, {}}), kLengthMismatch, {"output[1] has no rows"}));
  EXPECT_TRUE(fails(scan_of({{{all}, 0}}), kInvalidArgument, {"width 0"}));
  EXPECT_TRUE(fails(scan_of({{{all}, 3}}), kLengthMismatch, {"256 bytes", "width 3"}));
  EXPECT_TRUE(fails(scan_of({{{all.slice(0, 96), all.from(96)}, 2}}), kLengthMismatch, {"96 bytes", "width 2"}));
  EXPECT_TRUE(fails(scan_of({{{all}, 2, 5}}), kLengthMismatch, {"4 rows", "5"}));
  EXPECT_TRUE(fails(scan_of({{{all}}, {{all.from(224)}}}), kInvalidArgument, {"overlaps"}));
  EXPECT_TRUE(fails(scan_of(vector, {}, {}, all.from(224)), kInvalidArgument, {"overlaps", "totals"}));
  EXPECT_TRUE(fails(scan_of(vector, vector), kInvalidArgument, {"overlaps", "input"}));
  EXPECT_TRUE(
      fails(scan_of(vector, {{{other.slice(0, 96), other.from(96)}}}), kLengthMismatch, {"of 8 rows", "of 3 5 rows"}));
  EXPECT_TRUE(fails(scan_of(vector, {{{other}, 2}}), kLengthMismatch, {"1 columns", "has 2"}));
  EXPECT_TRUE(fails(scan_of({{{host(data)}}}), kInvalidArgument, {"memory of this library"}));
  EXPECT_TRUE(fails(scan_of({{{all.slice(8, 64)}}}), kInvalidArgument, {"aligned"}));
  EXPECT_TRUE(fails(scan_of(vector, {}, host(data)), kLengthMismatch, {"starts has length 8"}));
  const Data unreduced(32, 0xff);
  EXPECT_TRUE(fails(scan_of(vector, {}, host(unreduced)), kInvalidArgument, {"starts[0]", "not reduced"}));
  if (&set[0]->device() != &set[1]->device()) {
    EXPECT_TRUE(fails(scan_of(vector, {{{upload(*set[1], data)}}}), kWrongDevice, {"input"}));
  }

  const Coset subgroup{Domain::standard(kBn254, 3)};
  const Data unity = PolynomialReference{kBn254}.one();
  EXPECT_TRUE(
      fails([&] { evaluate_columns({kBn254, kBn254, other, vector, one}); }, kLengthMismatch, {"values has length 8"}));
  EXPECT_TRUE(
      fails([&] { evaluate_columns({kBn254, kBabyBear, other, vector, one}); }, kInvalidArgument, {"babybear"}));
  EXPECT_TRUE(fails(
      [&] { evaluate_columns({kBn254, kBn254, other.from(224), vector, one, Coset{Domain::standard(kBn254, 2)}}); },
      kLengthMismatch, {"8 rows", "4 points"}));
  EXPECT_TRUE(fails([&] { combine_columns({kBn254, kBn254, std::array{other.from(32)}, vector, one}); },
                    kLengthMismatch, {"8 rows", "only 7"}));
  EXPECT_TRUE(fails([&] { combine_columns({kBn254, kBn254, {&other, 1}, vector, host(data)}); }, kLengthMismatch,
                    {"weights has length 8"}));
  EXPECT_TRUE(fails([&] { divide_columns_by_linear({kBn254, kBn254, vector, {}, {}, host(data)}); }, kLengthMismatch,
                    {"points has length 8"}));
  EXPECT_TRUE(
      fails([&] { divide_columns_by_vanishing({kBn254, vector, {}, 9, one}); }, kInvalidArgument, {"degree is 9"}));
  EXPECT_TRUE(fails([&] { divide_columns_by_vanishing({kBn254, vector, {}, 3, one, subgroup}); }, kLengthMismatch,
                    {"power of two"}));
  EXPECT_TRUE(fails([&] { divide_columns_by_vanishing({kBn254, vector, {}, 4, host(unity), subgroup}); },
                    kInvalidArgument, {"zero at point 0", "shift"}));
  EXPECT_TRUE(fails([&] { sort_elements({kBn254, {&all, 1}, std::array{other.from(32)}}); }, kLengthMismatch,
                    {"multiplicities has length 7"}));
  EXPECT_TRUE(fails([&] { count_multiplicities({kBn254, std::array{other.from(32)}, {}, {&all, 1}, vector}); },
                    kLengthMismatch, {"table has length 8"}));
  EXPECT_TRUE(same(download(all), data));
  EXPECT_TRUE(same(download(other), data));
}

}  // namespace
}  // namespace zks::test
