#include "model/workloads.hpp"

#include "ops/msm/msm.hpp"
#include "ops/msm/points.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "protocols/groth16/prover.hpp"
#include "support/stark_steps.hpp"

namespace zks::model {
namespace {

constexpr FieldId kField{1};
constexpr GroupId kGroup{101};
constexpr size_t kElement = sizeof(U256);
constexpr size_t kPoint = 2 * kElement;

std::vector<Span> one_on_each(StreamSet set, size_t bytes) {
  std::vector<Span> spans;
  for (const auto& stream : set) spans.push_back(Span::allocate(*stream, bytes));
  return spans;
}

Span distinct_points(Stream& stream, const Span& scalars) {
  std::array<std::byte, kPoint> generator{};
  table_for<GroupTable>(kGroup).generator(generator.data());
  Span points = Span::allocate(stream, scalars.size() / kElement * kPoint);
  multiply_fixed_base(stream, kGroup, points, Span::pageable(generator.data(), kPoint), scalars, ScalarForm::kPlain);
  return points;
}

ShardedVector scalars_for(const Bases& bases, StreamSet set, const Span& on_host, Inputs inputs) {
  if (inputs == Inputs::kScalarsOnHost || inputs == Inputs::kBothOnHost) return {{on_host}};
  ShardedVector scalars{one_on_each(set.first(1), on_host.size())};
  if (inputs == Inputs::kDealtAsBases) {
    scalars = {one_on_each(set, on_host.size() / set.size())};
    for (const size_t run : bases.runs()) scalars.runs.push_back(run * kElement);
  }
  redistribute(scalars, {{on_host}});
  return scalars;
}

struct Groth16Term {
  uint32_t matrix;
  uint32_t row;
  uint32_t variable;
  uint32_t coefficient[kElement / sizeof(uint32_t)];
};

std::vector<Groth16Term> few_terms(size_t size) {
  std::vector<Groth16Term> terms;
  // The transforms' shards have the rows in bit-reversed order, so each gets its share of the first ones.
  for (uint32_t row = 0; row < size / 16; ++row) {
    for (const uint32_t matrix : {0, 1, 2}) terms.push_back({matrix, row, 16 * row, {1}});
  }
  return terms;
}

}  // namespace

Workload msm_of(uint32_t log_length, Inputs inputs) {
  return [length = pow2(log_length), inputs](const CudaStreams& set, const Span& noise) -> Call {
    const Span points = distinct_points(*set[0], noise.slice(length * kElement, length * kElement));
    const auto bases = std::make_shared<Bases>(set, kGroup, points, BasesOptions{});
    const ShardedVector scalars = scalars_for(*bases, set, noise.slice(0, length * kElement), inputs);
    MsmRequest request{.group = kGroup, .bases = bases.get(), .range = {0, length}};
    std::shared_ptr<std::byte[]> host_points;
    if (inputs == Inputs::kBothOnHost) {
      host_points.reset(new std::byte[points.size()]);
      request = {.group = kGroup, .points = Span::pageable(host_points.get(), points.size())};
      copy(*set[0], request.points, points);
    }
    return [set, bases, host_points, scalars, request]() mutable {
      request.scalars = scalars.shards;
      request.scalar_runs = scalars.runs;
      std::array<std::byte, kPoint> sum{};
      msm(set, request, Span::pageable(sum.data(), kPoint));
    };
  };
}

Workload resident_ntt_of(uint32_t log_size) {
  return [log_size](const CudaStreams& set, const Span& noise) -> Call {
    const NttPlan plan{Domain::standard(kField, log_size), {Order::kNatural, Order::kBitReversed}, {}};
    const std::vector<Span> shards = one_on_each(set, (kElement << log_size) / set.size());
    scatter(noise.slice(0, total_bytes(shards)), {}, shards);
    return [=] {
      if (set.size() == 1) return transform(set, plan, Direction::kForward, shards[0], shards[0]);
      transform_sharded(ShardedPlan::from(plan, Direction::kForward, Distribution::kCyclic, set.size()), shards);
    };
  };
}

Workload host_ntt_of(uint32_t log_size) {
  return [log_size](const CudaStreams& set, const Span& noise) -> Call {
    return [=, column = noise.slice(0, kElement << log_size)] {
      transform(set, {Domain::standard(kField, log_size), {}, {}}, Direction::kForward, column, column);
    };
  };
}

Workload groth16_of(uint32_t log_size) {
  return [size = pow2(log_size)](const CudaStreams& set, const Span& noise) -> Call {
    // Any reduced numbers take as long as points do.
    const auto points = [&](size_t count) { return noise.slice(0, count * kPoint); };
    const std::vector<Groth16Term> terms = few_terms(size);
    const auto key = std::make_shared<Groth16Key>(
        set, Groth16Setup{.g1 = kGroup,
                          .constants_in_g1 = points(3),
                          .constants_in_g2 = points(4),
                          .a = {points(size)},
                          .b_in_g1 = {points(size)},
                          .b_in_g2 = {points(2 * size)},
                          .witness = {points(size - 2)},
                          .quotient = {points(size - 1)},
                          .terms = Span::pageable(terms.data(), terms.size() * sizeof(Groth16Term)),
                          .check = PointCheck::kReducedOnly});
    const std::vector<Span> assignment = one_on_each(set, size * kElement / set.size());
    scatter(noise.slice(0, size * kElement), {}, assignment);
    return [key, assignment] {
      std::array<std::byte, 4 * kPoint> proof{};
      prove_groth16(*key, {.assignment = assignment}, Span::pageable(proof.data(), proof.size()));
    };
  };
}

Workload keccak_stark_of(uint32_t log_rows) {
  return [log_rows](const CudaStreams& set, const Span& /*noise*/) -> Call {
    constexpr FieldId kKoalaBear{6};
    constexpr size_t kColumns = 2633;
    constexpr size_t kSlabs = 64;
    const auto proof =
        std::make_shared<test::StarkSteps>(kKoalaBear, test::StarkShape{.log_rows = log_rows,
                                                                        .columns = kColumns,
                                                                        .next_row_columns = 225,
                                                                        .constraints = 3182,
                                                                        .queries = 100,
                                                                        .grinding_bits = 16,
                                                                        .spread = stark::Spread::kWhereItPays});
    std::vector<poly::Matrix> trace;
    for (size_t slab = 0; slab < (set.size() == 1 ? 1 : kSlabs); ++slab) {
      Stream& stream = *set[slab % set.size()];
      const size_t width = set.size() == 1 ? kColumns : even_shard(kColumns, kSlabs, slab).size;
      trace.push_back({{Span::allocate(stream, width * element_bytes(kKoalaBear) << log_rows)}, width});
      // No kernel's time depends on the values.
      fill(stream, trace.back().parts[0], 1);
    }
    return [=] { proof->run(set, trace); };
  };
}

Workload upload_of(size_t bytes) {
  return [bytes](const CudaStreams& set, const Span& noise) -> Call {
    return [=, shards = one_on_each(set, bytes / set.size())] { scatter(noise.slice(0, bytes), {}, shards); };
  };
}

Workload download_of(size_t bytes) {
  return [bytes](const CudaStreams& set, const Span& noise) -> Call {
    const std::vector<Span> shards = one_on_each(set, bytes / set.size());
    scatter(noise.slice(0, bytes), {}, shards);
    return [=] { gather(shards, {}, noise.slice(0, bytes)); };
  };
}

Workload broadcast_of(size_t bytes) {
  return [bytes](const CudaStreams& set, const Span& /*noise*/) -> Call {
    return
        [source = Span::allocate(*set[0], bytes), replicas = one_on_each(set, bytes)] { broadcast(source, replicas); };
  };
}

Workload all_to_all_of(size_t bytes) {
  return [bytes](const CudaStreams& set, const Span& /*noise*/) -> Call {
    return [from = one_on_each(set, bytes), to = one_on_each(set, bytes)] { all_to_all(from, to); };
  };
}

}  // namespace zks::model
