#include "ntt/checks.hpp"
#include "ops/ntt/sharded.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(Ntt);
ZKS_SHARDED_SUITE(ShardedNtt);

TEST_P(Ntt, EverySizeOrderAndDirection) {
  const CudaStreams set = streams(1);
  for (const FieldId field : kTransformFields) {
    // Far enough for two passes in every field.
    for (uint32_t log_size = 0; log_size <= (element_bytes(field) >= 16 ? 12U : 16U); ++log_size) {
      check_transforms(set, Domain::standard(field, log_size), {}, Where::kDevice);
      check_transforms(set, coset(field, log_size), {}, Where::kDevice);
    }
  }
}

TEST_P(Ntt, BatchesInEveryLayout) {
  const CudaStreams set = streams(1);
  for (const FieldId field : {kBn254, kGoldilocks, kBabyBear}) {
    for (const uint32_t log_size : {0, 1, 3, 5, 6, 11}) {
      const size_t rows = pow2(log_size);
      for (const size_t columns : {size_t{3}, log_size < 11 || field != kBn254 ? size_t{21} : 2}) {
        for (const BatchLayout layout :
             {BatchLayout{Major::kColumn, columns, rows + 3, rows + 3},
              BatchLayout{Major::kColumn, columns, 0, rows + 1}, BatchLayout{Major::kRow, columns}}) {
          check_transforms(
              set, columns % 2 == 0 || log_size % 2 == 0 ? Domain::standard(field, log_size) : coset(field, log_size),
              layout, Where::kDevice);
        }
      }
    }
  }
}

TEST_P(Ntt, ExtensionsByEveryBlowup) {
  const CudaStreams set = streams(2);
  for (const FieldId field : kTransformFields) {
    for (const auto& [log_input, log_blowup] :
         {std::pair{0U, 0U}, {0U, 6U}, {2U, 1U}, {5U, 0U}, {6U, 3U}, {element_bytes(field) >= 16 ? 11U : 15U, 1U}}) {
      const Domain domain =
          log_blowup == 3 ? Domain::standard(field, log_input + log_blowup) : coset(field, log_input + log_blowup);
      check_extensions(set, domain, log_blowup, {Major::kColumn, 3, 0, domain.size() + 2});
      check_extensions(set, domain, log_blowup, {Major::kRow, 3});
    }
  }
}

// On a coset in the base field they run as wider rows of that field, and on any other with twiddles of their own.
TEST_P(ShardedNtt, ExtensionFieldsInBatchesAndShardsOnEitherKindOfCoset) {
  const CudaStreams set = streams(4);
  for (const FieldId field : built(field_entries(), [](const FieldEntry& entry) { return entry.degree > 1; })) {
    Domain in_base = Domain::standard(field, 7);
    in_base.shift = coset(entry_of(field).base, 7).shift;
    for (const Domain& domain : {in_base, coset(field, 7)}) {
      check_transforms(set, domain, {Major::kColumn, 3, 130, 130}, Where::kDevice);
      check_transforms(set, domain, {Major::kRow, 5}, Where::kHost);
      const Polynomials polynomials(domain, 1);
      const std::vector<Span> shards = even_shards(set, domain.size(), element_bytes(field));
      const Data result(total_bytes(shards));
      scatter(host(polynomials.coefficients[0]), {}, shards);
      transform_sharded({domain, Direction::kForward, {}, Order::kNatural, 4}, shards);
      gather(shards, {}, host(result));
      EXPECT_TRUE(same(result, polynomials.on_domain[0]));
    }
  }
}

TEST(NttCatalog, AFieldWithoutATransformSaysSo) {
  for (const FieldEntry& entry : field_entries()) {
    const auto plan = [&] { Domain::standard(entry.id, 1); };
    if (entry.is_built && entry.has_transform) {
      EXPECT_NO_THROW(plan());
    } else {
      EXPECT_TRUE(
          fails(plan, Status::kUnsupported, {entry.name, entry.is_built ? "no transform" : "not in this build"}));
    }
  }
}

TEST_P(Ntt, GoldilocksInputsMayExceedThePrime) {
  for (const uint32_t log_size : {0, 2, 9}) {
    const Domain domain = Domain::standard(kGoldilocks, log_size);
    const Data input(8 << log_size, 0xff);
    const Span data = upload(stream(), input);
    transform(streams(1), {domain, {}, {}}, Direction::kForward, data, data);
    EXPECT_TRUE(same(download(data), reference_ntt(kGoldilocks, input, domain.shift)));
  }
}

TEST_P(Ntt, CachedTwiddlesOfOnePlanNeverServeAnother) {
  const CudaStreams set = streams(1);
  const auto run = [&](const Domain& domain, const Data& input) {
    const Span data = upload(stream(), input);
    transform(set, {domain, {}, {}}, Direction::kForward, data, data);
    return download(data);
  };
  run(Domain::standard(kBabyBear, 17), Data(4 << 17));
  Domain negated = Domain::standard(kBabyBear, 16);
  negated.shift = Domain::standard(kBabyBear, 1).root;
  const Data input = random_elements(kBabyBear, 1, negated.size());
  EXPECT_TRUE(same(run(negated, input), reference_ntt(kBabyBear, input, negated.shift)));

  // With the cube of the root, value i is the usual value 3i.
  for (const FieldId field : kTransformFields) {
    Domain cubed = Domain::standard(field, 7);
    const Data coefficients = random_elements(field, 1, cubed.size());
    const Data usual = run(cubed, coefficients);
    const Data root = bytes_of(field, cubed.root);
    cubed.root = element_at(
        field, reference_map(field, OracleOp::OracleMul, root, reference_map(field, OracleOp::OracleMul, root, root)),
        0);
    std::vector<Data> expected;
    for (size_t i = 0; i < cubed.size(); ++i)
      expected.push_back(part(usual, 3 * i % cubed.size() * root.size(), root.size()));
    EXPECT_TRUE(same(run(cubed, coefficients), joined(expected)));
  }
}

TEST_P(Ntt, BadPlansAndOperandsSayWhichAndLeaveTheData) {
  const CudaStreams set = streams(1);
  const Data input = random_elements(kBn254, 1, 12);
  const Span data = upload(stream(), input);
  const Span eight = data.slice(0, 256);
  const Domain good = Domain::standard(kBn254, 3);
  const auto run = [&](const Domain& domain, const Span& out, const Span& in) {
    return [=, &set] { transform(set, {domain, {}, {}}, Direction::kForward, out, in); };
  };
  EXPECT_TRUE(fails(run(good, data, data), Status::kLengthMismatch, {"12", "no power of two"}));
  EXPECT_TRUE(fails(run(good, eight, data.from(128)), Status::kInvalidArgument, {"overlaps"}));
  EXPECT_TRUE(
      fails(run({kBn254, 29, good.root, good.shift}, eight, eight), Status::kInvalidArgument, {"two-adicity", "2^28"}));
  EXPECT_TRUE(fails(run({kBn254, 3, good.raised(1).root, good.shift}, eight, eight), Status::kInvalidArgument,
                    {"root", "2^3", "2^2"}));
  EXPECT_TRUE(fails(run({kBn254, 3, coset(kBn254, 3).shift, good.shift}, eight, eight), Status::kInvalidArgument,
                    {"root", "no power of two"}));
  EXPECT_TRUE(fails(run({kBn254, 3, good.root, {}}, eight, eight), Status::kInvalidArgument, {"shift is zero"}));
  EXPECT_TRUE(same(download(data), input));
}

TEST_P(ShardedNtt, HostBatchesAreSpreadByColumns) {
  for (const size_t members : {1, 3}) {
    check_transforms(streams(members), coset(kBabyBear, 16), {Major::kColumn, 9, (1 << 16) + 8, (1 << 16) + 8},
                     Where::kHost);
  }
  check_transforms(streams(3), coset(kGoldilocks, 11), {Major::kRow, 131}, Where::kHost);
  check_transforms(streams(3), coset(kBn254, 4), {Major::kColumn, 2}, Where::kDevice);
}

TEST_P(ShardedNtt, AMemoryLimitMakesAHostBatchRunInGroups) {
  Device& device = stream().device();
  device.trim();
  device.account().set_limit(device.account().usage().used + (200 << 10));
  check_transforms(streams(1), Domain::standard(kBabyBear, 10), {Major::kRow, 100}, Where::kHost);
  check_transforms(streams(1), Domain::standard(kBabyBear, 10), {Major::kColumn, 100}, Where::kHost);
  device.account().set_limit(SIZE_MAX);
}

// Long enough for a second pass, which is the first that can stay within a block of the exchange.
TEST_P(ShardedNtt, ShardsOfSeveralPassesRunBlockByBlock) {
  check_sharded_transforms(streams(4), coset(kBn254, 14));
  check_sharded_transforms(streams(2), Domain::standard(kBabyBear, 17));
}

TEST_P(ShardedNtt, OneTransformOverOneToEightShards) {
  for (const size_t members : {1, 2, 4, 8}) {
    const CudaStreams set = streams(members);
    for (const Domain& domain : {coset(kBn254, 2 * ceil_log2(members)), Domain::standard(kBn254, 9),
                                 coset(kGoldilocks, 8), coset(kBabyBear, 13)}) {
      check_sharded_transforms(set, domain);
    }
  }
  const ShardedPlan three{Domain::standard(kBn254, 6), Direction::kForward, {}, {}, 3};
  EXPECT_TRUE(fails([&] { transform_sharded(three, even_shards(streams(3), 64, 32)); }, Status::kLengthMismatch,
                    {"3", "power of two"}));
}

TEST(StrictNtt, AShardedTransformMayExceedOneDevicesMemory) {
  Strict strict({.memory_bytes = 1 << 20});
  const CudaStreams set = strict.streams({0, 1, 2, 3, 4, 5, 6, 7});
  const Domain domain = Domain::standard(kBabyBear, 19);
  const Polynomials polynomials(domain, 1);
  const Data result(2 << 20);
  const std::vector<Span> shards = even_shards(set, domain.size(), 4);
  scatter(host(polynomials.coefficients[0]), {}, shards);
  transform_sharded({domain, Direction::kForward, Distribution::kConsecutive, Order::kNatural, 8}, shards);
  gather(shards, {}, host(result));
  EXPECT_TRUE(same(result, polynomials.on_domain[0]));
}

TEST(StrictNtt, DataOnADeviceOutsideTheSetIsAnError) {
  Strict strict;
  const Span data = Span::allocate(*strict.streams({0})[0], 64);
  EXPECT_TRUE(fails(
      [&] {
        transform(strict.streams({2, 1}), {Domain::standard(kBn254, 1), {}, {}}, Direction::kForward, data, data);
      },
      Status::kWrongDevice, {"device 0"}));
}

TEST(StrictNtt, HostDataGoesInNarrowerGroupsOnACardThatIsNearlyFull) {
  Strict strict({.memory_bytes = 4 << 20});
  const CudaStreams set = strict.streams({0});
  const Span ballast = Span::allocate(*set[0], (4 << 20) - (64 << 10));
  const Domain domain = Domain::standard(kBabyBear, 10);
  const Data column = random_elements(kBabyBear, 1, 1 << 10);
  const Data batch = joined(std::vector(64, column));
  transform(set, {domain, {}, {.columns = 64}}, Direction::kForward, host(batch), host(batch));
  EXPECT_TRUE(same(batch, joined(std::vector(64, reference_ntt(kBabyBear, column, domain.shift)))));
  const Span rest = Span::allocate(*set[0], 62 << 10);
  EXPECT_TRUE(
      fails([&] { transform(set, {domain, {}, {.columns = 64}}, Direction::kForward, host(batch), host(batch)); },
            Status::kOutOfMemory));
}

}  // namespace
}  // namespace zks::test
