// Fails each driver call of an operation in turn. The strict driver itself reports leaks and misuse.
#include "distribute/indexed.hpp"
#include "ops/msm/msm.hpp"
#include "ops/msm/points.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "ops/point_ntt/point_ntt.hpp"
#include "ops/small_msm/small_msm.hpp"
#include "ops/vec/reduce.hpp"
#include "ops/vec/sharded.hpp"
#include "ops/vec/vec.hpp"
#include "protocols/kzg/cells.hpp"
#include "protocols/kzg/openings.hpp"
#include "support/graphs.hpp"
#include "support/known_setup.hpp"
#include "support/rig.hpp"
#include "support/stark_steps.hpp"

namespace zks::test {
namespace {

// From a read-only input on the first device to a result on the host.
using Scenario = std::function<Data(StreamSet, const Span& input)>;

void sweep(const Data& input, const Data& expected, const Scenario& scenario) {
  for (const bool peers : {true, false}) {
    for (const Status status : {Status::kOutOfMemory, Status::kDeviceFailure, Status::kMustRestart}) {
      for (size_t calls = 0;; ++calls) {
        SCOPED_TRACE(testing::Message() << "status " << static_cast<int>(status) << " after " << calls
                                        << " calls, peers " << peers);
        Strict strict({.devices = 2, .peers = peers, .seed = calls, .memory_bytes = 4 << 20});
        const CudaStreams set = strict.streams({0, 1});
        const Span on_device = upload(*set[0], input);
        strict.driver().fail_after(calls, status);
        try {
          ASSERT_TRUE(same(scenario(set, on_device), expected));
        } catch (const Error& error) {
          const bool overwrote = status == Status::kOutOfMemory && error.status() == Status::kDeviceFailure;
          ASSERT_TRUE(error.status() == status || overwrote) << error.what();
        }
        if (!strict.driver().disarm()) {
          EXPECT_GT(calls, 10U);
          break;
        }
        if (status == Status::kMustRestart) {
          ASSERT_TRUE(fails([&] { scenario(set, on_device); }, status));
          continue;
        }
        ASSERT_TRUE(same(download(on_device), input));
        ASSERT_TRUE(same(scenario(set, on_device), expected));
      }
    }
  }
}

TEST(Faults, InAShardedMsm) {
  const Data points = random_points(kBn254G1, 1, 4);
  const Data scalars = random_bytes(2, 4 * sizeof(U256));
  sweep(scalars, reference_msm(kBn254G1, points, scalars), [&](StreamSet set, const Span& input) {
    const Bases bases(set, kBn254G1, host(points), {Placement::kSharded});
    Data sum(64);
    PendingMsm(
        set, {.group = kBn254G1, .bases = &bases, .range = {0, 4}, .scalars = {&input, 1}, .form = ScalarForm::kPlain})
        .wait(host(sum));
    return sum;
  });
}

TEST(Faults, InAnMsmThatRunsInChunks) {
  constexpr size_t kLength = 1100;
  const Data points = random_points(kBn254G1, 1, kLength);
  // Zeros between the two ends keep the sweep quick.
  const Data scalars = joined({random_bytes(2, 1), Data((kLength - 1) * sizeof(U256) - 1), {7}, Data(31)});
  const auto smallest = plan_msm({scalar_bits(kBn254G1), 64, kLength, 1, 1, false, true, true}, {Backend::kCpu, 2}, 0);
  ASSERT_LT(smallest.chunk, kLength);
  sweep(scalars, reference_msm(kBn254G1, points, scalars), [&](StreamSet set, const Span& /*input*/) {
    const Span on_host = host(scalars);
    MsmRequest request{.group = kBn254G1, .points = host(points), .scalars = {&on_host, 1}, .form = ScalarForm::kPlain};
    request.scratch_limit = smallest.total_bytes();
    Data sum(64);
    PendingMsm(set.first(1), request).wait(host(sum));
    return sum;
  });
}

TEST(Faults, InTransfersThatSeveralThreadsStage) {
  const Data data = random_bytes(1, (1 << 20) + 1);
  sweep(data, data, [&](StreamSet set, const Span& input) { return download(upload(*set[1], download(input))); });
}

TEST(Faults, InSmallMsmsOnMultiples) {
  const Data points = random_points(kBn254G1, 1, 2);
  const Data scalars = joined({{3}, Data(31), {5}, Data(31)});
  sweep(scalars, joined({Data(64), reference_msm(kBn254G1, points, scalars)}), [&](StreamSet set, const Span& input) {
    const Multiples multiples(set, kBn254G1, host(points), 2 * points.size());
    const size_t lengths[] = {0, 2};
    const Span sums = Span::allocate(*set[1], 128);
    small_msms(set, {kBn254G1, &multiples, {}, {&input, 1}, ScalarForm::kPlain, 2, lengths}, sums);
    return download(sums);
  });
}

TEST(Faults, InATransformOfPoints) {
  const Domain domain = Domain::standard(kBn254, 1);
  const Data logs = random_elements(kBn254, 1, 2);
  const Data values = times_generator(kBn254G1, reference_ntt(kBn254, logs, domain.shift));
  sweep(times_generator(kBn254G1, logs), joined({values, values}), [&](StreamSet set, const Span& input) {
    Data columns = joined({download(input), download(input)});
    const Span on_host = host(columns);
    transform_points(set, kBn254G1, {domain, {}, {.columns = 2}}, Direction::kForward, {&on_host, 1});
    return columns;
  });
}

// Each call has a sweep of its own, since a sweep's time grows with the square of its length.
TEST(Faults, InKzg) {
  const KnownSetup setup(kBn254G1, 1);
  const Data constant = random_elements(kBn254, 1, 1);
  const Data blob = setup.blob(constant);
  const Data points = setup.monomial_points();
  const auto key_for = [&](StreamSet set, const Span& input, size_t cell_length) {
    return KzgKey(set.first(1), {kBn254G1, KzgBasis::kMonomial, input, cell_length, 256});
  };
  sweep(points, joined({Data(64), blob}), [&](StreamSet set, const Span& input) {
    Data out(96, 1);
    open_blobs(set, key_for(set, input, 0), {host(out).slice(0, 64), host(out).from(64), host(blob), host(Data(32))});
    return out;
  });
  sweep(points, joined({blob, blob, Data(128)}), [&](StreamSet set, const Span& input) {
    const size_t one[] = {1};
    Data out(192, 1);
    recover_cells(set, key_for(set, input, 1), {host(out).slice(0, 64), host(out).from(64)}, host(blob), one, one);
    return out;
  });
}

// The tests of zkstreams-p3 compare such a proof with Plonky3's. Here it must only come out as it does without a fault.
TEST(Faults, InAStarkProof) {
  const StarkSteps proof(kBabyBear, {.log_rows = 1, .columns = 2, .constraints = 1, .queries = 1, .grinding_bits = 1});
  const Data trace = random_elements(kBabyBear, 1, 4);
  const auto prove = [&](StreamSet set, const Span& input) { return proof.run(set, {{{input}, 2}}); };
  Strict sound;
  sweep(trace, prove(sound.streams({0}), host(trace)), prove);
}

TEST(Faults, InAShardedNtt) {
  const Domain domain = Domain::standard(kBabyBear, 4);
  const Data coefficients = random_elements(kBabyBear, 1, 16);
  sweep(coefficients, reference_ntt(kBabyBear, coefficients, domain.shift), [&](StreamSet set, const Span& input) {
    const std::vector<Span> shards = even_shards(set, 16, 4);
    scatter(input, {4, Distribution::kCyclic}, shards);
    transform_sharded({domain, Direction::kForward, Distribution::kCyclic, Order::kNatural, 2}, shards);
    return gathered(shards);
  });
}

TEST(Faults, InAnExtensionAndAQuotient) {
  const Domain domain = Domain::standard(kBn254, 3);
  const Data coefficients = random_elements(kBn254, 1, 4);
  const Data extended = reference_ntt(kBn254, joined({coefficients, Data(128)}), domain.shift);
  const Data remainder = part(reference_ntt(kBn254, extended, domain.shift), 32, 32);
  sweep(reference_ntt(kBn254, coefficients, domain.shift), joined({extended, remainder}),
        [&](StreamSet set, const Span& input) {
          Data result(9 * 32);
          extend(set, {domain, {}, {}}, 1, host(result).slice(0, 8 * 32), input);
          const Span poly = upload(*set[1], part(result, 0, 8 * 32));
          divide_by_linear(*set[1], kBn254, poly, poly, domain.root, host(result).from(8 * 32));
          return result;
        });
}

// A caller who is told of a lack of memory may try again with the same data.
void retried(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    call();
  }
}

TEST(Faults, ALackOfMemoryLeavesAPolynomialThatIsDividedInPlace) {
  const Data x_squared = joined({Data(8), Data(8), {1, 0, 0, 0, 0, 0, 0, 0}});
  const Data x_and_no_remainder = joined({Data(8), {1, 0, 0, 0, 0, 0, 0, 0}, Data(16)});
  sweep(x_squared, x_and_no_remainder, [&](StreamSet set, const Span& input) {
    const Span poly = Span::allocate(*set[1], input.size());
    copy(*set[1], poly, input);
    const Data remainder(8, 1);
    retried([&] { divide_by_linear(*set[1], kGoldilocks, poly, poly, {}, host(remainder)); });
    return joined({download(poly), remainder});
  });
}

TEST(Faults, ALackOfMemoryLeavesDataThatIsTransformedInPlace) {
  const Domain domain = Domain::standard(kBabyBear, 4);
  const Data coefficients = random_elements(kBabyBear, 1, 16);
  const Data expected = reference_ntt(kBabyBear, coefficients, domain.shift);
  sweep(coefficients, joined({expected, expected}), [&](StreamSet set, const Span& input) {
    const std::vector<Span> shards = even_shards(set, 16, 4);
    scatter(input, {}, shards);
    const Data on_host = coefficients;
    retried([&] { transform_sharded({domain, Direction::kForward, {}, Order::kNatural, 2}, shards); });
    retried([&] { transform(set, {domain, {}, {}}, Direction::kForward, host(on_host), host(on_host)); });
    return joined({gathered(shards), on_host});
  });
}

TEST(Faults, InAnExpressionWhoseRotationsCrossShards) {
  using namespace graphs;
  const HostMatrix column = HostMatrix::random(kBabyBear, 1, 4);
  const Data challenge = random_elements(kBabyBear, 2, 1);
  const Domain domain = Domain::standard(kBabyBear, 2);
  GraphBuilder builder{kBabyBear};
  const uint32_t negated = builder.add(NodeKind::kNegate, builder.challenge(0));
  const Expression expression(
      builder.graph({builder.add(NodeKind::kFold, builder.column(0, 1), negated, builder.add({NodeKind::kPoint}))}));
  const Data x = joined({Data(4), bytes_of(kBabyBear, domain.shift), Data(8)});
  const Data expected = reference_evaluation(
      expression.graph(), {4, column.columns, challenge, reference_ntt(kBabyBear, x, domain.shift)})[0];
  sweep(bit_reversed(column.columns[0], 4), expected, [&](StreamSet set, const Span& input) {
    const Matrix resident(kBabyBear, {&input, 1}, {});
    const Matrix output = allocate_matrix(set, kBabyBear, 4);
    evaluate(expression, {&output, 1}, {{&resident, 1}, host(challenge), domain, Order::kBitReversed});
    return download_columns(output, Order::kBitReversed)[0];
  });
}

// The table of eq at (r, s) with its highest bit bound at zero is (1 - r) * (1 - s), (1 - r) * s. With r = 0, a round
// on that gives 1 - s and s.
TEST(Faults, InTheStepsOfASumcheck) {
  using namespace graphs;
  const Data point = joined({Data(8), {5, 0, 0, 0, 0, 0, 0, 0}});
  const Data one_less_five =
      reference_map(kGoldilocks, OracleOp::OracleSub, {1, 0, 0, 0, 0, 0, 0, 0}, part(point, 8, 8));
  const Expression expression(Graph(kGoldilocks, {{NodeKind::kColumn}}, {}, {0}));
  sweep(point, joined({one_less_five, part(point, 8, 8)}), [&](StreamSet set, const Span& input) {
    constexpr auto kFirst = multilinear::FirstVariable::kHighestBit;
    const std::vector<Span> table = even_shards(set, 4, 8);
    const Matrix bound = allocate_matrix(set, kGoldilocks, 2);
    const Data sums(16);
    write_eq_table(kGoldilocks, table, input, kFirst);
    multilinear::bind({&bound, 1}, std::vector{Matrix(kGoldilocks, table, {})}, input.slice(0, 8), kFirst);
    sumcheck_round(expression, host(sums), {&bound, 1}, {}, kFirst);
    return Data(sums);
  });
}

TEST(Faults, InEachCollective) {
  sweep({1, 2, 3, 4}, {3, 2, 4, 1, 3, 2, 4, 1}, [&](StreamSet set, const Span& input) {
    const std::vector<size_t> indexes{3, 0, 2, 1};
    IndexList list(indexes, 4, IndexList::Role::kDestinations);
    const std::vector<Span> shards = even_shards(set, 4, 1);
    const std::vector<Span> exchanged = even_shards(set, 4, 1);
    const std::vector<Span> wholes = even_shards(set, 8, 1);
    const std::vector<Span> replicas = even_shards(set, 8, 1);
    scatter_indexed(input, list, 1, shards);        // 4 1 | 3 2
    all_to_all(shards, exchanged);                  // 4 3 | 1 2
    gather_indexed(exchanged, list, 1, wholes[1]);  // 3 2 1 4
    scatter(wholes[1], {}, shards);
    copy(*set[1], shards[1].slice(0, 1), input.from(3));
    copy(*set[1], shards[1].from(1), input.slice(0, 1));  // 3 2 | 4 1
    all_gather(shards, wholes);
    broadcast(wholes[1], replicas);
    return gathered(replicas);
  });
}

TEST(Faults, InCyclicAndIndexedMovesToAndFromTheHost) {
  sweep({1, 2, 3, 4, 5}, {2, 1, 4, 3, 5}, [&](StreamSet set, const Span& input) {
    IndexList list(std::vector<size_t>{4, 3, 2, 1, 0}, 5, IndexList::Role::kDestinations);
    const std::vector<Span> shards = even_shards(set, 5, 1);
    const Span whole = Span::allocate(*set[0], 5);
    const Data on_host(5);
    scatter(input, {1, Distribution::kCyclic}, shards);   // 1 3 5 | 2 4
    gather_indexed(shards, list, 1, host(on_host));       // 4 2 5 3 1
    copy(*set[1], host(on_host).slice(0, 2), shards[1]);  // 2 4 5 3 1
    scatter_indexed(host(on_host), list, 1, shards);      // 1 3 5 | 4 2
    copy(*set[0], shards[0].slice(0, 2), host(on_host).slice(0, 2));
    copy(*set[1], shards[1], host(Data{1, 3}));  // 2 4 5 | 1 3
    gather(shards, {1, Distribution::kCyclic}, whole);
    return download(whole);
  });
}

TEST(Faults, InRedistributionsAndMatrixCopies) {
  sweep({1, 2, 3, 4, 5, 6}, {1, 4, 2, 5, 3, 6, 4, 5, 6, 1, 2, 3}, [&](StreamSet set, const Span& input) {
    const ShardedVector cyclic = dealt(set, 6, {1, 1}, 1);
    const ShardedVector striped = dealt(set, 6, {2, 1}, 1);
    const ShardedMatrix rows{even_shards(set, 2, 3), 2, 3, 1, Major::kRow, Split::kByRows};
    const ShardedMatrix columns{even_shards(set, 3, 2), 2, 3, 1, Major::kColumn, Split::kByColumns};
    const std::vector<Span> halos = even_shards(set, 2, 3);
    redistribute(cyclic, {{input}});
    redistribute(striped, cyclic);
    redistribute({rows.shards}, striped);
    copy_matrix(columns, rows);
    fetch_neighbours(halos, rows, Neighbours::kAfter);
    return joined({gathered(columns.shards), gathered(halos)});
  });
}

Data goldilocks(const std::vector<uint8_t>& values) {
  Data data(8 * values.size());
  for (size_t i = 0; i < values.size(); ++i) data[8 * i] = values[i];
  return data;
}

TEST(Faults, InSumsOverDevices) {
  sweep(goldilocks({1, 2, 3, 4}), goldilocks({4, 6, 30}), [&](StreamSet set, const Span& input) {
    const std::vector<Span> shards = even_shards(set, 4, 8);
    const std::vector<Span> replicas = even_shards(set, 4, 8);
    const Span dot = Span::allocate(*set[1], 8);
    const Data on_host(8);
    scatter(input, {}, shards);
    all_reduce(kGoldilocks, replicas, shards);
    dot_sharded(kGoldilocks, dot, {shards}, {shards});
    PendingDownload(dot).wait(host(on_host));
    return joined({download(replicas[0]), on_host});
  });
}

TEST(Faults, ALackOfMemoryLeavesShardsThatAreWorkedOnInPlace) {
  // 1 + 2x + 3x^2 + 4x^3 = (x - 2)(24 + 11x + 4x^2) + 49, and then the quotient times powers of 2 in reversed order.
  sweep(goldilocks({1, 2, 3, 4}), goldilocks({24, 16, 22, 0, 49}), [&](StreamSet set, const Span& input) {
    const ShardedVector x{even_shards(set, 4, 8)};
    const Data remainder(8);
    redistribute(x, {{input}});
    retried([&] { divide_by_linear_sharded(kGoldilocks, x, host(remainder), x, {{2}}); });
    retried([&] { multiply_by_powers_sharded(kGoldilocks, x, x, {{1}}, {{2}}, Order::kNatural); });
    retried([&] { bit_reverse_sharded(kGoldilocks, x, x, 1); });
    return joined({gathered(x), remainder});
  });
}

TEST(Faults, InTheTransformsOfAMatrix) {
  const NttPlan plan{Domain::standard(kBabyBear, 1), {}, {}};
  const Data column = random_elements(kBabyBear, 1, 2);
  const Data extended = reference_ntt(kBabyBear, joined({column, Data(8)}), plan.domain.shift);
  sweep(column, extended, [&](StreamSet set, const Span& input) {
    const ShardedMatrix in{even_shards(set, 2, 4), 2, 1, 4, Major::kRow, Split::kByRows};
    const ShardedMatrix out{even_shards(set, 4, 4), 4, 1, 4, Major::kRow, Split::kByRows};
    scatter(input, {}, in.shards);
    retried([&] { transform_matrix(in, plan, Direction::kForward); });
    extend_matrix(out, in, {Domain::standard(kBabyBear, 2), {}, {}}, 1);
    return gathered(out.shards);
  });
}

TEST(Faults, InABatchOfMsmsOnHostInputs) {
  const Data points = random_points(kBn254G1, 1, 2);
  const Data scalars = random_bytes(2, 4 * sizeof(U256));
  const Data expected = joined(
      {reference_msm(kBn254G1, points, part(scalars, 0, 64)), reference_msm(kBn254G1, points, part(scalars, 64, 64))});
  sweep(scalars, expected, [&](StreamSet set, const Span& /*input*/) {
    const Span on_host = host(scalars);
    Data sums(128);
    PendingMsm(
        set,
        {.group = kBn254G1, .points = host(points), .scalars = {&on_host, 1}, .form = ScalarForm::kPlain, .batch = 2})
        .wait(host(sums));
    return sums;
  });
}

}  // namespace
}  // namespace zks::test
