#include <ctime>

#include "support/graphs.hpp"

namespace zks::test::graphs {
namespace {

using expression::Operation;
using expression::Program;
using enum NodeKind;

// For one matrix of the base field, and one output column of the graph's field.
Program compiled(const Graph& graph, uint32_t columns) {
  const bool is_extension = entry_of(graph.field()).degree > 1;
  return compile(graph, {{{columns, false, false}}, {{1, is_extension, false}}});
}

size_t count_of(const expression::Routine& routine, Operation operation) {
  return std::ranges::count(routine.instructions, operation, &expression::Instruction::operation);
}

TEST(Graphs, MistakesNameTheNode) {
  const auto refuses = [](const std::vector<Node>& nodes, uint32_t output, std::vector<std::string> parts) {
    return fails([&] { Graph(kBn254, nodes, {Element()}, {output}); }, Status::kInvalidArgument, std::move(parts));
  };
  EXPECT_TRUE(refuses({{kColumn}, {kAdd, {0, 2}}, {kNegate, {1}}}, 1, {"node 2", "cycle", "node 1"}));
  EXPECT_TRUE(refuses({{kColumn}, {kFold, {0, 0, 1}}}, 0, {"node 1", "cycle"}));
  EXPECT_TRUE(refuses({{kColumn}, {kMultiply, {0, 2}}}, 1, {"node 1", "operand 2"}));
  EXPECT_TRUE(refuses({{kConstant, {}, 1}}, 0, {"node 0", "constant 1"}));
  EXPECT_TRUE(refuses({{kPoint, {}, 0, 1}}, 0, {"node 0", "rotation"}));
  EXPECT_TRUE(refuses({{kColumn}}, 1, {"output 0", "node 1"}));
  EXPECT_TRUE(fails([] { Graph(kBn254, {{kColumn}}, {}, {}); }, Status::kInvalidArgument, {"outputs"}));
  EXPECT_TRUE(fails([] { Graph(kBn254, {{kColumn}}, {{{0, 0, 0, UINT64_MAX}}}, {0}); }, Status::kInvalidArgument,
                    {"constant 0", "not reduced"}));
}

TEST(Graphs, KnowTheirDegreeInTheColumns) {
  GraphBuilder builder{kBn254};
  const uint32_t square = builder.add(kMultiply, builder.column(0), builder.column(1));
  EXPECT_EQ(builder.graph({builder.add(kMultiply, builder.challenge(0), builder.add({kPoint}))}).degree(), 0U);
  EXPECT_EQ(builder.graph({builder.add(kAdd, square, builder.column(0)), builder.column(0)}).degree(), 2U);
  EXPECT_EQ(builder.graph({builder.add(kFold, square, square, builder.column(0))}).degree(), 3U);
  uint32_t power = square;
  for (int i = 0; i < 70; ++i) power = builder.add(kMultiply, power, power);
  EXPECT_EQ(builder.graph({power}).degree(), UINT32_MAX);
}

TEST(Programs, ComputeEqualSubexpressionsOnceAndUniformOnesBeforeTheRows) {
  GraphBuilder builder{kBn254};
  const auto term = [&](uint32_t first, uint32_t second) {
    const uint32_t square = builder.add(kMultiply, builder.challenge(0), builder.challenge(0));
    return builder.add(kMultiply, square, builder.add(kMultiply, builder.column(first), builder.column(second)));
  };
  const Program program = compiled(builder.graph({builder.add(kAdd, term(0, 1), term(1, 0))}), 2);
  EXPECT_EQ(count_of(program.prologue, Operation::kMultiply), 1U);
  EXPECT_EQ(count_of(program.body, Operation::kMultiply), 2U);
  EXPECT_EQ(program.body.planes, 0U);
}

TEST(Programs, GatherTheColumnsOfAWideMatrixInFewViews) {
  GraphBuilder builder{kBn254};
  uint32_t total = builder.column(2999, 1);
  for (uint32_t i = 0; i < 3000; i += 2) total = builder.add(kAdd, total, builder.column(i, i < 100 ? 1 : 0));
  const Program program = compiled(builder.graph({total}), 3000);
  std::vector<std::pair<size_t, size_t>> runs;
  for (const expression::Read& read : program.reads) runs.emplace_back(read.columns.begin, read.columns.size);
  EXPECT_EQ(runs, (std::vector<std::pair<size_t, size_t>>{{100, 2899}, {0, 99}, {2999, 1}}));
}

// 100,000 nodes, in a chain that would overflow the stack of a recursive compiler.
TEST(Programs, OfManyConstraintsCompileQuicklyAndReuseTheirSlots) {
  constexpr uint32_t kColumns = 3000;
  constexpr uint32_t kConstraints = 12500;
  for (const FieldId field : {kBn254, kBabyBearExt4}) {
    GraphBuilder builder{field};
    const uint32_t challenge = builder.challenge(0);
    uint32_t total = builder.column(0);
    for (uint32_t i = 0; i < kConstraints; ++i) {
      const auto product = [&](int32_t rotation) {
        return builder.add(kMultiply, builder.column(i % kColumns, rotation), builder.column(i / kColumns));
      };
      total = builder.add(kFold, total, builder.add(kSubtract, product(1), product(2)), challenge);
    }
    const std::clock_t start = std::clock();
    const Program program = compiled(builder.graph({total}), kColumns);
    EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC);
    EXPECT_LE(program.body.planes, 4U);
    EXPECT_LE(program.body.instructions.size(), 7 * kConstraints + 2);
    EXPECT_LE(program.prologue.instructions.size(), 100U);
  }
}

}  // namespace
}  // namespace zks::test::graphs
