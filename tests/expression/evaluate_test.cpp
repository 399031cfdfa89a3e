#include "support/graphs.hpp"

namespace zks::test::graphs {
namespace {

using expression::Inputs;

ZKS_SHARDED_SUITE(Expressions);

struct Trial {
  FieldId field;
  uint64_t seed;
  size_t rows;
  Order order = Order::kNatural;
  size_t rotation_step = 1;
  size_t operations = 120;
  std::vector<int32_t> rotations = {0, 0, 0, 1, -1, 3};
};

// Of 40 columns, in every layout, height and field. Most are of the base field, so that many values stay there.
std::vector<HostMatrix> host_inputs(const Trial& trial) {
  const FieldId base = entry_of(trial.field).base;
  const size_t period = std::min<size_t>(trial.rows & (0 - trial.rows), 8);
  return {HostMatrix::random(base, trial.seed, trial.rows),
          HostMatrix::random(trial.field, trial.seed + 1, trial.rows, {2, Major::kRow}),
          HostMatrix::random(base, trial.seed + 2, trial.rows, {25, Major::kColumn}),
          HostMatrix::random(base, trial.seed + 3, trial.rows, {4, Major::kRow}),
          HostMatrix::random(base, trial.seed + 4, period, {.width = 3, .is_periodic = true}),
          HostMatrix::random(trial.field, trial.seed + 5, 1, {.is_periodic = true}),
          HostMatrix::random(base, trial.seed + 6, trial.rows, {.width = 4, .height = trial.rows})};
}

// A random graph, with its inputs and what it should give.
class Problem {
 public:
  explicit Problem(const Trial& trial)
      : trial_(trial),
        inputs_(host_inputs(trial)),
        challenges_(random_elements(trial.field, trial.seed + 7, 3)),
        has_domain_(entry_of(trial.field).has_transform && trial.rows > 1 && std::has_single_bit(trial.rows)),
        expression_(random_graph(trial.field, trial.seed, {trial.operations, 40, 3, 4, trial.rotations, has_domain_})) {
    PlainInputs plain{trial.rows, plain_columns(trial.field, inputs_, trial.rows), challenges_};
    plain.rotation_step = trial.rotation_step;
    if (has_domain_) plain.points = choose_domain();
    expected_ = joined(reference_evaluation(expression_.graph(), plain));
  }

  // The challenges are on the host or on the last device, by the seed.
  void check(StreamSet input_streams, StreamSet output_streams, const std::function<void()>& before_call = {}) const {
    SCOPED_TRACE(testing::Message() << entry_of(trial_.field).name << ", seed " << trial_.seed << ", " << trial_.rows
                                    << " rows, " << output_streams.size() << " shards");
    std::vector<Matrix> matrices;
    for (const HostMatrix& input : inputs_) matrices.push_back(input.upload_to(input_streams, trial_.order));
    const std::vector outputs{allocate_matrix(output_streams, trial_.field, trial_.rows, {2, Major::kRow}),
                              allocate_matrix(output_streams, trial_.field, trial_.rows, {2, Major::kColumn})};
    const Span challenges = trial_.seed % 2 == 0 ? host(challenges_) : upload(*input_streams.back(), challenges_);
    if (before_call) before_call();
    evaluate(expression_, outputs, {matrices, challenges, domain_, trial_.order, trial_.rotation_step});
    const auto all_of = [&](const Matrix& output) { return joined(download_columns(output, trial_.order)); };
    EXPECT_TRUE(same(joined({all_of(outputs[0]), all_of(outputs[1])}), expected_));
  }

  // That a thread's slots take.
  uint32_t planes() const {
    expression::Signature signature{.outputs = {{4, entry_of(trial_.field).degree > 1, false}}};
    for (const auto& [field, layout, columns] : inputs_)
      signature.inputs.push_back({static_cast<uint32_t>(layout.width), entry_of(field).degree > 1, layout.is_periodic});
    return expression_.program_for(signature)->body.planes;
  }

 private:
  // Returns its points, as the oracle's transform of the polynomial x.
  Data choose_domain() {
    const FieldId base = entry_of(trial_.field).base;
    Domain domain = Domain::standard(trial_.seed % 2 == 0 ? base : trial_.field, ceil_log2(trial_.rows));
    Data x(trial_.rows * element_bytes(base));
    std::ranges::copy(bytes_of(base, domain.shift), &x[element_bytes(base)]);
    domain.shift = element_at(base, random_elements(base, trial_.seed, 1), 0);
    domain_ = domain;
    return lifted(trial_.field, base, reference_ntt(base, x, domain.shift));
  }

  Trial trial_;
  std::vector<HostMatrix> inputs_;
  Data challenges_;
  bool has_domain_;
  Expression expression_;
  std::optional<Domain> domain_;
  Data expected_;
};

TEST_P(Expressions, RandomGraphsMatchTheReferenceInEveryField) {
  uint64_t seed = 0;
  for (const FieldId field : kAllFields) {
    for (const Order order : {Order::kNatural, Order::kBitReversed}) {
      const Problem problem({field, seed += 11, 64, order, 2});
      for (const size_t devices : {1, 3, 8}) {
        const CudaStreams set = streams(devices);
        problem.check(set, set);
      }
    }
  }
}

// Long enough for shards to have a middle that is read in place, and for threads to take several tiles.
TEST_P(Expressions, RotationsReachOtherShardsInBothOrders) {
  for (const Order order : {Order::kNatural, Order::kBitReversed}) {
    for (const std::vector<int32_t>& rotations : {std::vector{0, 1, -2}, std::vector{0, 700, INT32_MIN, INT32_MAX}}) {
      const Problem problem({kBabyBearExt4, 5 + rotations.size(), 1 << 12, order, 3, 40, rotations});
      for (const size_t devices : {1, 3, 8}) {
        const CudaStreams set = streams(devices);
        problem.check(set, set);
      }
    }
  }
}

TEST_P(Expressions, AnyLengthWorksInNaturalOrder) {
  for (const size_t rows : {1, 2, 7, 129, 1030}) {
    const Problem problem({rows % 2 == 0 ? kBn254 : kBabyBearExt4, rows, rows, Order::kNatural, SIZE_MAX - rows, 60});
    for (const size_t devices : {1, 3}) {
      const CudaStreams set = streams(devices);
      problem.check(set, set);
    }
  }
}

TEST_P(Expressions, InputsMayBeShardedUnlikeTheOutputs) {
  const CudaStreams set = streams(5);
  for (const Order order : {Order::kNatural, Order::kBitReversed}) {
    const Problem problem({kGoldilocks, 3, 1 << 10, order, 1, 40});
    problem.check(StreamSet(set).first(1), StreamSet(set).first(3));
    problem.check(StreamSet(set).last(3), StreamSet(set).first(2));
  }
}

TEST_P(Expressions, TemporariesSpillToScratch) {
  const CudaStreams set = streams(1);
  for (const FieldId field : {kBn254, kBabyBearExt4}) {
    const Problem problem({field, 1, 520, Order::kNatural, 1, 900});
    EXPECT_GT(problem.planes(), 4 * expression::kSharedPlanes);
    problem.check(set, set);
  }
}

// Enough rows that every block of a GPU takes several tiles, with its slots in scratch.
TEST_P(Expressions, BlocksTakeTileAfterTile) {
  const CudaStreams set = streams(1);
  const Problem problem({kBabyBear, 4, on_gpu() ? 1'000'003U : 1U << 15, Order::kNatural, 1, 150});
  EXPECT_GT(problem.planes(), expression::kSharedPlanes);
  problem.check(set, set);
}

TEST(StrictExpressions, FetchInSmallerWindowsWhereMemoryIsShort) {
  const Problem problem({kBn254, 2, 1 << 11, Order::kBitReversed, 1, 40});
  size_t usual = 0;
  for (const bool is_short : {false, true}) {
    Strict strict;
    const CudaStreams set = strict.streams({0, 1});
    MemoryAccount& account = set[0]->device().account();
    size_t before = 0;
    problem.check(set, set, [&] {
      before = account.usage().used;
      if (is_short) account.set_limit(before + usual / 3);
    });
    if (!is_short) usual = account.usage().peak - before;
  }
}

TEST_P(Expressions, ThousandsOfSeparateColumnsFromHostAndDevice) {
  constexpr uint32_t kColumns = 2000;
  const HostMatrix all = HostMatrix::random(kBabyBear, 1, 4, {kColumns});
  const Span resident = upload(stream(), joined(all.columns));
  GraphBuilder builder{kBabyBear};
  std::vector<Matrix> matrices;
  uint32_t total = builder.column(0);
  for (uint32_t i = 0; i < kColumns; ++i) {
    const Span column = i % 500 == 1 ? host(all.columns[i]) : resident.slice(i * 16, 16);
    matrices.emplace_back(kBabyBear, Shards(&column, 1), Matrix::Layout{});
    total = builder.add(NodeKind::kFold, total, builder.column(i, static_cast<int32_t>(i % 3)), builder.column(7));
  }
  const Expression expression(builder.graph({total}));
  const Matrix output = allocate_matrix(streams(1), kBabyBear, 4);
  evaluate(expression, {&output, 1}, {matrices});
  EXPECT_TRUE(same(download_columns(output)[0], reference_evaluation(expression.graph(), {4, all.columns})[0]));
}

TEST_P(Expressions, AGraphOfAHundredThousandNodes) {
  constexpr uint32_t kColumns = 3000;
  const HostMatrix input = HostMatrix::random(kBabyBear, 1, 4, {kColumns});
  GraphBuilder builder{kBabyBear};
  uint32_t total = builder.column(0);
  for (uint32_t i = 0; i < 12500; ++i) {
    const auto product = [&](int32_t rotation) {
      return builder.add(NodeKind::kMultiply, builder.column(i % kColumns, rotation), builder.column(i / kColumns));
    };
    total = builder.add(NodeKind::kMultiply, builder.add(NodeKind::kSubtract, total, product(1)), product(2));
  }
  const Expression expression(builder.graph({total}));
  const Matrix resident = input.upload_to(streams(1));
  const Matrix output = allocate_matrix(streams(1), kBabyBear, 4);
  evaluate(expression, {&output, 1}, {{&resident, 1}});
  EXPECT_TRUE(same(download_columns(output)[0], reference_evaluation(expression.graph(), {4, input.columns})[0]));
}

TEST_P(Expressions, BaseValuesGoToColumnsOfEitherField) {
  const CudaStreams set = streams(2);
  for (const FieldId field : kAllFields) {
    const FieldId base = entry_of(field).base;
    if (base == field) continue;
    GraphBuilder builder{field};
    const uint32_t square = builder.add(NodeKind::kMultiply, builder.column(0, 1), builder.column(0, 1));
    const Expression expression(builder.graph({square, square}));
    const HostMatrix input = HostMatrix::random(base, 1, 9);
    const std::vector inputs{input.upload_to(set)};
    const std::vector outputs{allocate_matrix(set, base, 9), allocate_matrix(set, field, 9)};
    evaluate(expression, outputs, {inputs});
    const Data expected = reference_evaluation(expression.graph(), {9, plain_columns(field, {&input, 1}, 9)})[0];
    EXPECT_TRUE(same(lifted(field, base, download_columns(outputs[0])[0]), expected));
    EXPECT_TRUE(same(download_columns(outputs[1])[0], expected));

    const Expression wide(builder.graph({builder.challenge(0), square}));
    EXPECT_TRUE(fails([&] { evaluate(wide, outputs, {inputs}); }, Status::kInvalidArgument, {"node 3", "base field"}));
  }
}

TEST_P(Expressions, InputsThatDoNotFitAreRefusedByNodeAndChangeNothing) {
  const CudaStreams set = streams(2);
  GraphBuilder builder{kBn254};
  const uint32_t product = builder.add(NodeKind::kMultiply, builder.column(1), builder.add({NodeKind::kPoint}));
  const Expression expression(builder.graph({builder.add(NodeKind::kAdd, product, builder.challenge(1))}));
  const std::string column_node = "node " + std::to_string(builder.nodes[product].operands[0]);
  const std::string point_node = "node " + std::to_string(builder.nodes[product].operands[1]);
  const HostMatrix before = HostMatrix::random(kBn254, 1, 8);
  const Matrix output = before.upload_to(set);
  const std::vector good{allocate_matrix(set, kBn254, 8, {2})};
  const Data challenges = random_elements(kBn254, 2, 2);
  const Inputs usual{good, host(challenges), Domain::standard(kBn254, 3)};
  const auto refuses = [&](const Inputs& inputs, Status status, std::vector<std::string> parts) {
    return fails([&] { evaluate(expression, {&output, 1}, inputs); }, status, std::move(parts));
  };
  const auto refuses_matrix = [&](const Matrix& matrix, Status status, std::vector<std::string> parts) {
    return refuses({{&matrix, 1}, usual.challenges, usual.domain}, status, std::move(parts));
  };
  using enum Status;
  EXPECT_TRUE(refuses_matrix(allocate_matrix(set, kBn254, 8), kInvalidArgument, {column_node, "column 1", "only 1"}));
  for (const auto& [rows, is_periodic] : {std::pair{9, false}, {4, false}, {3, true}, {16, true}, {0, true}}) {
    EXPECT_TRUE(refuses_matrix(allocate_matrix(set, kBn254, rows, {.width = 2, .is_periodic = is_periodic}),
                               kLengthMismatch, {column_node, "length " + std::to_string(rows)}));
  }
  EXPECT_TRUE(refuses_matrix(allocate_matrix(set, kBabyBear, 8, {2}), kInvalidArgument, {"babybear"}));
  const std::vector overlapping{output, good[0]};
  EXPECT_TRUE(refuses({overlapping, usual.challenges, usual.domain}, kInvalidArgument, {"overlaps"}));
  EXPECT_TRUE(refuses({good, host(challenges).from(32), usual.domain}, kLengthMismatch, {"node 3", "challenge 1"}));
  EXPECT_TRUE(refuses({good, host(Data(64, 0xff)), usual.domain}, kInvalidArgument, {"challenges", "not reduced"}));
  EXPECT_TRUE(refuses({good, usual.challenges}, kInvalidArgument, {point_node, "no domain"}));
  EXPECT_TRUE(refuses({good, usual.challenges, Domain::standard(kBn254, 4)}, kLengthMismatch, {point_node, "16"}));
  EXPECT_TRUE(refuses({good, usual.challenges, Domain::standard(kBabyBear, 3)}, kInvalidArgument, {point_node}));
  EXPECT_TRUE(refuses({good, usual.challenges, usual.domain, Order::kNatural, 0}, kInvalidArgument, {"step"}));
  EXPECT_TRUE(fails([&] { evaluate(expression, good, usual); }, kLengthMismatch, {"1 outputs", "2 columns"}));
  EXPECT_TRUE(same(download_columns(output)[0], before.columns[0]));
}

TEST_P(Expressions, OutputsMustBeShardedAlikeAndMayBeEmpty) {
  const CudaStreams set = streams(2);
  GraphBuilder builder{kBn254};
  const uint32_t constant = builder.constant({});
  const Expression expression(builder.graph({constant, constant}));
  const auto into = [&](const std::vector<Matrix>& outputs, Order order = Order::kNatural) {
    return [&expression, outputs, order] { evaluate(expression, outputs, {.order = order}); };
  };
  const Matrix sharded = allocate_matrix(set, kBn254, 6);
  EXPECT_TRUE(fails(into({sharded, allocate_matrix(streams(1), kBn254, 6)}), Status::kLengthMismatch, {"alike"}));
  EXPECT_TRUE(fails(into({sharded, allocate_matrix(set, kBn254, 5)}), Status::kLengthMismatch, {"outputs[1]"}));
  EXPECT_TRUE(fails(into({sharded, sharded}), Status::kInvalidArgument, {"overlaps"}));
  EXPECT_TRUE(fails(into({allocate_matrix(set, kBn254, 6, {2})}, Order::kBitReversed), Status::kLengthMismatch,
                    {"power of two"}));
  EXPECT_TRUE(fails([&] { allocate_matrix(set, kBn254, 6, {.height = 7}); }, Status::kLengthMismatch, {"height 7"}));
  EXPECT_NO_THROW(into({allocate_matrix(set, kBn254, 0, {2})})());
}

}  // namespace
}  // namespace zks::test::graphs
