#include "distribute/indexed.hpp"
#include "ops/msm/msm.hpp"
#include "ops/msm/points.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "ops/point_ntt/point_ntt.hpp"
#include "ops/polynomial/polynomial.hpp"
#include "ops/small_msm/small_msm.hpp"
#include "ops/vec/reduce.hpp"
#include "ops/vec/sharded.hpp"
#include "ops/vec/vec.hpp"
#include "protocols/kzg/cells.hpp"
#include "protocols/kzg/openings.hpp"
#include "runtime/memory/tables.hpp"
#include "runtime/transfer/segment.hpp"
#include "support/graphs.hpp"
#include "support/rig.hpp"
#include "support/stark_steps.hpp"

namespace zks::test {
namespace {

ZKS_SHARDED_SUITE(Rehearsals);

// Both forms, and returns the prediction of the one with streams of its own.
std::shared_ptr<Rehearsal> rehearse(StreamSet set, const std::function<void(StreamSet)>& operation) {
  auto rehearsal = std::make_shared<Rehearsal>();
  operation(create_streams_like(set, rehearsal));
  rehearsal->end();
  Rehearsal::begin_on_this_thread();
  operation(set);
  const std::shared_ptr<Rehearsal> dry_run = Rehearsal::end_on_this_thread();
  for (const auto& stream : set) EXPECT_EQ(dry_run->peak(stream->device()), rehearsal->peak(stream->device()));
  return rehearsal;
}

// Returns the prediction for the first device.
size_t check_prediction(StreamSet set, const std::function<void(StreamSet)>& operation) {
  std::vector<size_t> before;
  for (const auto& stream : set) {
    stream->device().trim();
    stream->device().account().reset_peak();
    before.push_back(stream->device().account().usage().used);
  }
  const std::shared_ptr<Rehearsal> predicted = rehearse(set, operation);
  for (size_t i = 0; i < set.size(); ++i)
    EXPECT_EQ(set[i]->device().account().usage().peak, before[i]) << "the dry run allocated";
  operation(set);
  for (size_t i = 0; i < set.size(); ++i) {
    const size_t real = set[i]->device().account().usage().peak - before[i];
    EXPECT_LE(real, predicted->peak(set[i]->device()));
    EXPECT_GE(real * 11, predicted->peak(set[i]->device()) * 10);
  }
  EXPECT_GT(predicted->peak(set[0]->device()), 0U);
  return predicted->peak(set[0]->device());
}

TEST_P(Rehearsals, PredictThePeakOfEveryOperation) {
  constexpr size_t kLength = 1 << 12;
  const CudaStreams set = streams(4);
  const Data elements = random_elements(kBn254, 1, kLength);
  const Data points = joined(std::vector<Data>(kLength, random_points(kBn254G1, 1, 1)));
  const Span on_device = upload(*set[0], elements);
  const Domain domain = Domain::standard(kBn254, 12);
  const Data result(2 * elements.size());
  const Span sum = host(result).slice(0, 64);

  for (const Placement placement : {Placement::kSharded, Placement::kReplicated}) {
    check_prediction(set, [&](StreamSet set) {
      const Bases bases(set, kBn254G1, host(points), {placement});
      bases.validate();
      PendingMsm(set, {.group = kBn254G1, .bases = &bases, .range = {0, kLength}, .scalars = {&on_device, 1}})
          .wait(sum);
    });
  }
  check_prediction(set, [&](StreamSet set) {
    multiply_fixed_base(*set[0], kBn254G1, Span::allocate(*set[0], 640), host(points).slice(0, 64),
                        host(elements).slice(0, 320), {});
  });
  const auto in_place = [&](StreamSet set) {
    transform(set, {domain, {}, {}}, Direction::kForward, on_device, on_device);
  };
  set[0]->device().trim();
  const size_t before = set[0]->device().account().usage().used;
  const size_t with_twiddles = check_prediction(set, in_place);
  const size_t twiddles = set[0]->device().account().usage().used - before;
  EXPECT_LE(with_twiddles - twiddles, elements.size()) << "one column and its twiddles";
  EXPECT_LE(twiddles, elements.size() * 5 / 2) << "half a column, and four times that in split form";
  check_prediction(set, [&](StreamSet set) {
    extend(set, {Domain::standard(kBn254, 9), {}, {.columns = 16}}, 1, host(result), host(elements));
  });
  check_prediction(set,
                   [&](StreamSet set) { divide_by_linear(*set[0], kBn254, on_device, on_device, domain.root, {}); });
  check_prediction(set, [&](StreamSet set) {
    const std::vector<size_t> indexes(kLength, 1);
    IndexList list(indexes, kLength, IndexList::Role::kSources);
    const std::vector<Span> shards = even_shards(set, kLength, 32);
    scatter_indexed(on_device, list, 32, shards);
    transform_sharded({domain, Direction::kForward, {}, {}, 4}, shards);
  });
}

TEST_P(Rehearsals, PredictThePeakOfWorkOnShardedData) {
  constexpr size_t kLength = 1 << 10;
  const CudaStreams set = streams(3);
  const Data elements = random_elements(kBn254, 1, kLength);
  const Data value(64);
  const Element point = element_at(kBn254, elements, 0);
  const std::function<void(StreamSet, const ShardedVector&)> operations[] = {
      [&](StreamSet set, const ShardedVector& x) { redistribute(dealt(set, kLength, {1, 1, 1}, 32), x); },
      [&](StreamSet, const ShardedVector& x) { bit_reverse_sharded(kBn254, x, x, 1); },
      [&](StreamSet, const ShardedVector& x) { dot_sharded(kBn254, host(value).from(32), x, x); },
      [&](StreamSet, const ShardedVector& x) { divide_by_linear_sharded(kBn254, x, {}, x, point); },
      [&](StreamSet, const ShardedVector& x) { PendingDownload(x.shards[0]).is_done(); },
      [&](StreamSet set, const ShardedVector& x) {
        all_reduce(kBn254, even_shards(set, 3, 3200),
                   std::array{x.shards[0].slice(0, 3200), x.shards[1].slice(0, 3200)});
      },
      [&](StreamSet set, const ShardedVector& x) {
        const Bases bases(set, kBn254G1, host(Data(kLength * 64)), {Placement::kCyclic});
        msm(set,
            {.group = kBn254G1, .bases = &bases, .range = {0, kLength}, .scalars = x.shards, .scalar_runs = x.runs},
            host(value));
      },
      [&](StreamSet set, const ShardedVector& x) {
        const ShardedMatrix in{even_shards(set, 128, 8 * 32), 128, 8, 32, Major::kRow, Split::kByRows};
        const ShardedMatrix out{even_shards(set, 256, 8 * 32), 256, 8, 32, Major::kColumn, Split::kByRows};
        redistribute({in.shards}, x);
        extend_matrix(out, in, {Domain::standard(kBn254, 8), {}, {}}, 1);
      }};
  for (const auto& operation : operations) {
    check_prediction(set, [&](StreamSet set) {
      const ShardedVector x = dealt(set, kLength, {4, 4, 2}, 32);
      redistribute(x, {{host(elements)}});
      operation(set, x);
    });
  }
}

TEST_P(Rehearsals, PredictScansOpeningsAndSortsThatAlsoReadRealMemory) {
  using namespace poly;
  constexpr size_t kRows = 1 << 10;
  const CudaStreams set = streams(3);
  const Data point = random_elements(kBabyBear, 1, 1);
  const Data data = random_elements(kBabyBear, 2, kRows);
  const Span real = upload(*set[1], data);
  const Data values(3 * 4);
  const Coset coset{Domain::standard(kBabyBear, 10)};
  // The first two columns are the call's own, and the third is real.
  const std::function<void(Matrices)> calls[] = {
      [&](Matrices all) { scan({.field = kBabyBear, .output = all.first(2), .totals = host(values).from(4)}); },
      [&](Matrices all) { evaluate_columns({kBabyBear, kBabyBear, host(values), all, host(point)}); },
      [&](Matrices all) { evaluate_columns({kBabyBear, kBabyBear, host(values), all, host(point), coset}); },
      [&](Matrices all) {
        combine_columns({kBabyBear, kBabyBear, all[0].parts, all.last(2), host(point), Weighting::kPowers});
      },
      [&](Matrices all) { divide_columns_by_linear({kBabyBear, kBabyBear, all.first(2), {}, {}, real.slice(0, 8)}); },
      [&](Matrices all) { divide_columns_by_vanishing({kBabyBear, all.first(2), {}, 256, host(point)}); },
      [&](Matrices all) { divide_columns_by_vanishing({kBabyBear, all.first(2), {}, 4, host(point), coset}); },
      [&](Matrices all) { sort_elements({kBabyBear, all[0].parts, all[1].parts, all[2].parts}); },
      [&](Matrices all) { count_multiplicities({kBabyBear, all[0].parts, {}, all[2].parts, all.last(2)}); }};
  for (const auto& call : calls) {
    check_prediction(set, [&](StreamSet set) {
      const poly::Matrix columns[] = {{even_shards(set, kRows, 4)}, {even_shards(set, kRows, 4)}, {{real}}};
      for (const poly::Matrix& column : Matrices(columns).first(2)) scatter(host(data), {}, column.parts);
      call(columns);
    });
  }
  const CudaStreams stand_ins = create_streams_like(set, std::make_shared<Rehearsal>());
  const Span imagined = Span::allocate(*stand_ins[1], real.size());
  EXPECT_TRUE(
      fails([&] { sort_elements({kBabyBear, {&real, 1}, {}, {&imagined, 1}}); }, Status::kInvalidArgument, {"mixes"}));
  EXPECT_TRUE(same(download(real), data));
}

TEST_P(Rehearsals, PredictExpressionsAndSumchecks) {
  using namespace graphs;
  constexpr size_t kRows = 1 << 9;
  const CudaStreams set = streams(3);
  const Data challenges = random_elements(kBn254, 1, 9);
  const Matrix real = HostMatrix::random(kBn254, 2, kRows, {4}).upload_to(set);
  const Expression rotated(random_graph(kBn254, 3, {100, 4, 2, 1, {0, 1}, true}));
  for (const Order order : {Order::kNatural, Order::kBitReversed}) {
    check_prediction(set, [&](StreamSet set) {
      const Matrix output = allocate_matrix(set, kBn254, kRows);
      evaluate(rotated, {&output, 1}, {{&real, 1}, host(challenges), Domain::standard(kBn254, 9), order});
    });
  }
  const Expression summed(random_graph(kBn254, 4, {20, 5, 2, 1}));
  constexpr auto kFirst = multilinear::FirstVariable::kHighestBit;
  check_prediction(set, [&](StreamSet set) {
    const std::vector<Span> eq = even_shards(set, kRows, 32);
    write_eq_table(kBn254, eq, host(challenges), kFirst);
    sumcheck_round(summed, host(Data(96)), std::vector<Matrix>{real, {kBn254, eq, {}}}, host(challenges), kFirst);
  });
  check_prediction(set, [&](StreamSet set) {
    multilinear::bind(std::vector{allocate_matrix(set, kBn254, kRows / 2, {4})}, {&real, 1},
                      host(challenges).slice(0, 32), kFirst);
  });
}

TEST_P(Rehearsals, CountWhatStaysBetweenCallsOnceAndWithinItsBound) {
  const CudaStreams set = streams(1);
  const Span words = upload(*set[0], Data(8 << 10));
  check_prediction(set, [&](StreamSet set) {
    {
      IndexList list(std::vector<size_t>(1 << 10), 1 << 10, IndexList::Role::kSources);
      const std::vector<Span> shards = even_shards(set, 1 << 10, 8);
      for (int i = 0; i < 2; ++i) scatter_indexed(words, list, 8, shards);
    }
    Span::allocate(*set[0], 2 * words.size());
  });
  check_prediction(set, [&](StreamSet set) {
    for (int i = 0; i < 200; ++i) cached_table(*set[0], std::to_string(i), 256, [](const Span&) {});
    set[0]->memory().tables.clear();
    Span::allocate(*set[0], 128 * 256);
  });
}

// Zeros keep megabytes of input quick, and plans do not depend on the values.
TEST_P(Rehearsals, PredictBatchesTablesAndChunksOfSeveralMegabytes) {
  constexpr size_t kLength = 1 << 17;
  const CudaStreams set = streams(2);
  const Data points(kLength * 64);
  const Data scalars(2 * kLength * 32);
  const Span from_host = host(scalars);
  const Data sums(128);
  for (const size_t limit : {size_t{0}, size_t{8} << 20}) {
    check_prediction(set, [&](StreamSet set) {
      PendingMsm(
          set,
          {.group = kBn254G1, .points = host(points), .scalars = {&from_host, 1}, .batch = 2, .scratch_limit = limit})
          .wait(host(sums));
    });
  }
  check_prediction(
      set, [&](StreamSet set) { Bases(set, kBn254G1, host(points).slice(0, 1 << 14), {.table_bytes = 1 << 16}); });
  const Data extended(2 * scalars.size());
  check_prediction(set, [&](StreamSet set) {
    extend(set, {Domain::standard(kBabyBear, 16), {}, {Major::kRow, 64}}, 1, host(extended), from_host);
  });
}

TEST_P(Rehearsals, PredictSmallMsmsTransformsOfPointsAndKzg) {
  constexpr size_t kLength = 16;
  const CudaStreams set = streams(2);
  const Data points(8 * kLength * 64);
  const Data scalars(8 * kLength * 32);
  const Data out(4 * points.size());
  const Span all_points = host(points);
  const Span all_scalars = host(scalars);
  check_prediction(set, [&](StreamSet set) {
    msm(set, {.group = kBn254G1, .points = all_points, .scalars = {&all_scalars, 1}, .batch = 128, .own_bases = true},
        host(out).slice(0, 128 * 64));
  });
  check_prediction(set, [&](StreamSet set) {
    const Multiples multiples(set, kBn254G1, all_points, 4 * points.size());
    small_msms(set, {.group = kBn254G1, .multiples = &multiples, .scalars = {&all_scalars, 1}, .batch = 1},
               host(out).slice(0, 64));
  });
  check_prediction(set, [&](StreamSet set) {
    transform_points(set, kBn254G1, {Domain::standard(kBn254, 4), {}, {.columns = 8}}, {}, {&all_points, 1});
  });
  const Span setup = all_points.slice(0, kLength * 64);
  check_prediction(set, [&](StreamSet set) {
    commit_to_blobs(set, KzgKey(set, {kBn254G1, {}, setup}), host(out).slice(0, 8 * 64), all_scalars);
  });
  check_prediction(set, [&](StreamSet set) {
    compute_cells(set, KzgKey(set, {kBn254G1, {}, setup, 4}),
                  {host(out).slice(0, points.size()), host(out).slice(points.size(), 64 * 64)}, all_scalars);
  });
}

TEST_P(Rehearsals, PredictAStarkProof) {
  const StarkSteps proof(kBabyBear, {.log_rows = 8, .columns = 40, .constraints = 9, .queries = 1, .grinding_bits = 1});
  const Data trace = random_elements(kBabyBear, 1, 40 << 8);
  check_prediction(streams(1), [&](StreamSet set) { proof.run(set, {{{host(trace)}, 40, 0, Major::kRow}}); });
}

TEST_P(Rehearsals, CannotStandInForARealResult) {
  const Data points = random_points(kBn254G1, 1, 1);
  const Data scalar = random_bytes(2, 32);
  const Span scalars = host(scalar);
  const PendingMsm pending(streams(1), {.group = kBn254G1, .points = host(points), .scalars = {&scalars, 1}});
  Rehearsal::begin_on_this_thread();
  EXPECT_TRUE(fails([&] { pending.wait(host(points)); }, Status::kUnsupported, {"dry run"}));
  Rehearsal::end_on_this_thread();
}

TEST_P(Rehearsals, ChangeNothingAndLeaveNothingUsable) {
  const Span real = upload(stream(), {1, 2});
  Rehearsal::begin_on_this_thread();
  EXPECT_TRUE(fails(Rehearsal::begin_on_this_thread, Status::kInvalidArgument));
  fill(stream(), real, 0);
  const Span imagined = Span::allocate(stream(), size_t{1} << 40);
  EXPECT_EQ(Rehearsal::end_on_this_thread()->peak(stream().device()), size_t{1} << 40);
  EXPECT_TRUE(same(download(real), {1, 2}));
  EXPECT_TRUE(fails([&] { download(imagined.slice(0, 1)); }, Status::kInvalidArgument, {"dry run"}));
}

TEST_P(Rehearsals, CatchOnlyTheCallsOnTheirOwnStreamsFromAnyThread) {
  const CudaStreams real = streams(2);
  const auto rehearsal = std::make_shared<Rehearsal>();
  const CudaStreams stand_ins = create_streams_like(real, rehearsal);
  const Span resident = upload(*real[0], {1, 2});
  std::vector<Span> imagined(4);
  on_threads(imagined.size(), [&](size_t i) {
    imagined[i] = Span::allocate(*stand_ins[0], size_t{1} << 40);
    fill(*stand_ins[0], resident, 0);
    copy(*stand_ins[1], Span::allocate(*stand_ins[1], 2), resident);
    EXPECT_TRUE(same(download(upload(*real[i % 2], {3, 4})), {3, 4}));
  });
  EXPECT_GE(rehearsal->peak(real[0]->device()), size_t{4} << 40);
  EXPECT_TRUE(same(download(resident), {1, 2}));
  EXPECT_TRUE(fails([&] { copy(*real[0], resident, imagined[0].slice(0, 2)); }, Status::kInvalidArgument, {"dry run"}));
  const std::vector<Span> mixed{resident, imagined[0].slice(0, 2)};
  EXPECT_TRUE(fails([&] { scatter(host(Data(4)), {}, mixed); }, Status::kInvalidArgument, {"mixes"}));
  EXPECT_TRUE(same(download(resident), {1, 2}));
  rehearsal->end();
  EXPECT_TRUE(fails([&] { fill(*stand_ins[0], resident, 0); }, Status::kInvalidArgument, {"has ended"}));
  EXPECT_TRUE(fails([&] { download(imagined[0].slice(0, 2)); }, Status::kInvalidArgument, {"has ended"}));
}

// The real call drops the other direction's twiddles, and so has room for scratch.
TEST(StrictRehearsals, CountTheRoomThatDroppedTablesLeave) {
  for (size_t limit = 256 << 10; limit <= 2 << 20; limit += 32 << 10) {
    Strict strict;
    const CudaStreams set = strict.streams({0});
    Device& device = set[0]->device();
    device.account().set_limit(limit);
    const Span data = upload(*set[0], Data(64 << 10));
    const Span ballast = Span::allocate(*set[0], limit / 2);
    const NttPlan plan{Domain::standard(kBabyBear, 14), {}, {}};
    transform(set, plan, Direction::kForward, data, data);
    const auto inverse = [&](StreamSet on) { transform(on, plan, Direction::kInverse, data, data); };
    const size_t predicted = rehearse(set, inverse)->peak(device);
    device.account().reset_peak();
    const size_t before = device.account().usage().used;
    transform(set, plan, Direction::kInverse, data, data);
    EXPECT_LE(device.account().usage().peak - before, predicted) << limit;
  }
}

TEST_P(Rehearsals, RefuseToAllocateFromARealSegmentEvenAnEmptyOne) {
  const Segment::Part parts[] = {{64, nullptr}, {0, nullptr}};
  Segment segment(streams(2), parts);
  Rehearsal::begin_on_this_thread();
  for (const size_t member : {0, 1})
    EXPECT_TRUE(fails([&] { segment.allocate(member, 8, 8); }, Status::kUnsupported, {"dry run"}));
  Rehearsal::end_on_this_thread();
}

}  // namespace
}  // namespace zks::test
