#include "ops/numbers/field_table.hpp"
#include "support/graphs.hpp"

namespace zks::test::graphs {
namespace {

using namespace multilinear;
using enum OracleOp;

ZKS_SHARDED_SUITE(Multilinear);

constexpr FirstVariable kEnds[] = {FirstVariable::kLowestBit, FirstVariable::kHighestBit};

Data small_number(FieldId field, uint64_t value) {
  return bytes_of(field, table_for<FieldTable>(field).from_u64(value));
}

Data times(FieldId field, const Data& column, const Data& factor) {
  return reference_map(field, OracleMul, column, repeated(factor, column.size() / factor.size()));
}

// (1 - value) * low + value * high
Data reference_bind(FieldId field, const Data& column, const Data& value, FirstVariable first) {
  const size_t run = first == FirstVariable::kLowestBit ? value.size() : column.size() / 2;
  Data halves[2] = {Data(column.size() / 2), Data(column.size() / 2)};
  for (size_t i = 0; i < column.size() / run; ++i) memcpy(&halves[i % 2][i / 2 * run], &column[i * run], run);
  const Data complement = reference_map(field, OracleSub, small_number(field, 1), value);
  return reference_map(field, OracleAdd, times(field, halves[0], complement), times(field, halves[1], value));
}

// Each coordinate doubles the table, and becomes its highest bit.
Data reference_eq(FieldId field, const Data& point, FirstVariable first) {
  const size_t bytes = element_bytes(field);
  Data table = small_number(field, 1);
  for (size_t i = 0; i < point.size(); i += bytes) {
    const Data at_one = times(field, table, part(point, i, bytes));
    table = joined({reference_map(field, OracleSub, table, at_one), at_one});
  }
  return first == FirstVariable::kLowestBit ? table : bit_reversed(table, bytes);
}

Data reference_sum(FieldId field, Data column) {
  while (column.size() > element_bytes(field)) {
    const size_t half = column.size() / 2;
    column = reference_map(field, OracleAdd, part(column, 0, half), part(column, half, half));
  }
  return column;
}

Data reference_round(const Graph& graph, const std::vector<Data>& columns, const Data& challenges, size_t points,
                     FirstVariable first) {
  const FieldId field = graph.field();
  std::vector<Data> sums(graph.outputs().size() * points);
  for (size_t point = 0; point < points; ++point) {
    PlainInputs inputs{.rows = columns[0].size() / element_bytes(field) / 2, .challenges = challenges};
    for (const Data& column : columns)
      inputs.columns.push_back(reference_bind(field, column, small_number(field, point), first));
    const std::vector<Data> values = reference_evaluation(graph, inputs);
    for (size_t k = 0; k < values.size(); ++k) sums[k * points + point] = reference_sum(field, values[k]);
  }
  return joined(sums);
}

TEST_P(Multilinear, EqTablesMatchTheReference) {
  for (const size_t devices : {1, 3, 8}) {
    const CudaStreams set = streams(devices);
    for (const FieldId field : kAllFields) {
      for (const size_t variables : {0, 1, 9}) {
        const Data point = random_elements(field, variables, variables);
        for (const FirstVariable first : kEnds) {
          const std::vector<Span> table = even_shards(set, pow2(variables), element_bytes(field));
          write_eq_table(field, table, first == kEnds[0] ? host(point) : upload(*set.back(), point), first);
          EXPECT_TRUE(same(download_columns({field, table, {}})[0], reference_eq(field, point, first)));
        }
      }
    }
  }
}

void bind_one(const Matrix& output, const Matrix& input, const Span& value, FirstVariable first) {
  bind({&output, 1}, {&input, 1}, value, first);
}

void check_binding(StreamSet set, FieldId field, const HostMatrix& input, FirstVariable first) {
  const size_t rows = input.columns[0].size() / element_bytes(input.field);
  const Data value = random_elements(field, 3, 1);
  const Matrix output =
      allocate_matrix(set, field, rows / 2, {input.layout.width, rows == 2 ? Major::kRow : input.layout.major});
  bind_one(output, input.upload_to(set), first == kEnds[0] ? upload(*set.back(), value) : host(value), first);
  std::vector<Data> expected = plain_columns(field, {&input, 1}, rows);
  for (Data& column : expected) column = reference_bind(field, column, value, first);
  EXPECT_TRUE(same(joined(download_columns(output)), joined(expected))) << entry_of(field).name << " " << rows;
}

TEST_P(Multilinear, BindingMatchesTheReference) {
  for (const size_t devices : {1, 3, 8}) {
    const CudaStreams set = streams(devices);
    for (const FirstVariable first : kEnds) {
      for (const FieldId field : kAllFields) {
        check_binding(set, field, HostMatrix::random(field, 1, 32, {3, Major::kRow}), first);
        check_binding(set, field, HostMatrix::random(entry_of(field).base, 2, 2, {2}), first);
      }
      check_binding(set, kBabyBear, HostMatrix::random(kBabyBear, 1, 1 << 12), first);
      check_binding(set, kGoldilocks, HostMatrix::random(kGoldilocks, 1, 1 << 12, {.width = 2, .height = 1 << 12}),
                    first);
    }
  }
}

void check_round(std::span<const CudaStreams> sets, FieldId field, uint64_t seed, size_t rows, FirstVariable first) {
  constexpr size_t kPoints = 4;
  const std::vector tables{HostMatrix::random(entry_of(field).base, seed, rows, {4}),
                           HostMatrix::random(field, seed + 1, rows, {2, Major::kRow})};
  const Data challenges = random_elements(field, seed + 2, 2);
  const Expression expression(random_graph(field, seed, {25, 6, 2, 2}));
  const Data expected =
      reference_round(expression.graph(), plain_columns(field, tables, rows), challenges, kPoints, first);
  for (const CudaStreams& set : sets) {
    const std::vector resident{tables[0].upload_to(set), tables[1].upload_to(set)};
    const Data on_host(expected.size());
    const Span sums = first == kEnds[0] ? host(on_host) : Span::allocate(*set.back(), expected.size());
    sumcheck_round(expression, sums, resident, host(challenges), first);
    EXPECT_TRUE(same(sums.is_pageable() ? on_host : download(sums), expected))
        << entry_of(field).name << ", " << rows << " rows, " << set.size() << " shards";
  }
}

TEST_P(Multilinear, RoundsOfRandomGraphsMatchTheReference) {
  const std::vector sets{streams(1), streams(3), streams(8)};
  uint64_t seed = 0;
  for (const FirstVariable first : kEnds) {
    for (const FieldId field : kAllFields) check_round(sets, field, ++seed, 32, first);
    check_round(sets, kBn254, ++seed, 2, first);
    check_round(sets, kBabyBearExt4, ++seed, 1 << 12, first);
  }
}

TEST_P(Multilinear, ThreadsSumTileAfterTile) {
  check_round(std::vector<CudaStreams>{streams(1)}, kGoldilocks, 1, on_gpu() ? 1 << 20 : 1 << 14, kEnds[0]);
}

// The strict driver runs nothing until the host waits. There are more rounds than staging slots.
TEST(StrictMultilinear, RoundsWithChallengesOnTheHostDoNotWait) {
  Strict strict;
  const CudaStreams set = strict.tested_streams({0, 1});
  const Expression expression(random_graph(kBabyBear, 1, {25, 6, 2, 2}));
  const Data challenges = random_elements(kBabyBear, 1, 2);
  const Matrix table = HostMatrix::random(kBabyBear, 1, 4, {6}).upload_to(set);
  const Matrix bound = allocate_matrix(set, kBabyBear, 2, {6});
  const std::vector<Span> eq = even_shards(set, 4, 4);
  const Span sums = Span::allocate(*set[0], 2 * 3 * 4);
  const auto round = [&] {
    write_eq_table(kBabyBear, eq, host(challenges), kEnds[0]);
    sumcheck_round(expression, sums, {&table, 1}, host(challenges), kEnds[0]);
    bind_one(bound, table, host(challenges).slice(0, 4), kEnds[0]);
  };
  round();
  const auto& graph = strict.driver().graph();
  const ptrdiff_t first = std::ssize(graph);
  for (int i = 0; i < 30; ++i) round();
  EXPECT_TRUE(
      std::all_of(graph.begin() + first, graph.end(), [](const auto& node) { return node.awaited_at == SIZE_MAX; }));
}

TEST_P(Multilinear, RefusesWhatIsNoTable) {
  const CudaStreams set = streams(2);
  const auto table = [&](size_t rows, Matrix::Layout layout = {}) {
    return allocate_matrix(set, kBn254, rows, layout);
  };
  const Data one(32);
  const Data two(64);
  using enum Status;
  EXPECT_TRUE(fails([&] { write_eq_table(kBn254, even_shards(set, 8, 32), host(two), {}); }, kLengthMismatch, {"2^2"}));
  EXPECT_TRUE(fails([&] { bind_one(table(3), table(6), host(one), {}); }, kLengthMismatch, {"power of two"}));
  EXPECT_TRUE(fails([&] { bind_one(table(0), table(1), host(one), {}); }, kLengthMismatch, {"no variable"}));
  EXPECT_TRUE(fails([&] { bind_one(table(4), table(4), host(one), {}); }, kLengthMismatch, {"half"}));
  EXPECT_TRUE(fails([&] { bind_one(table(2), table(4, {2}), host(one), {}); }, kLengthMismatch, {"a row"}));
  EXPECT_TRUE(fails([&] { bind_one(table(2), table(4), host(two), {}); }, kLengthMismatch, {"value"}));
  const Matrix whole = table(4);
  const Matrix half(kBn254, {&whole.parts()[0].span, 1}, {});
  EXPECT_TRUE(fails([&] { bind_one(half, whole, host(one), {}); }, kInvalidArgument, {"overlaps"}));

  const auto round = [&](Node node, const std::vector<Matrix>& tables, size_t sums = 2) {
    return
        [=] { sumcheck_round(Expression(Graph(kBn254, {node}, {}, {0, 0})), host(Data(32 * sums)), tables, {}, {}); };
  };
  EXPECT_TRUE(fails(round({NodeKind::kColumn, {}, 0, 1}, {whole}), kInvalidArgument, {"node 0", "rotation"}));
  EXPECT_TRUE(fails(round({NodeKind::kPoint}, {whole}), kInvalidArgument, {"node 0", "domain point"}));
  EXPECT_TRUE(fails(round({NodeKind::kColumn, {}, 1}, {whole, table(8)}), kLengthMismatch, {"node 0", "length 8"}));
  EXPECT_TRUE(fails(round({NodeKind::kColumn}, {table(4, {.is_periodic = true})}), kInvalidArgument));
  EXPECT_TRUE(fails(round({NodeKind::kColumn}, {}), kInvalidArgument, {"empty"}));
  for (const size_t sums : {0, 3, 130}) EXPECT_TRUE(fails(round({NodeKind::kColumn}, {whole}, sums), kLengthMismatch));
}

}  // namespace
}  // namespace zks::test::graphs
