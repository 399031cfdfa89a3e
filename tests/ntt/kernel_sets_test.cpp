// Inputs that are large for a small card, so that every shape of pass for Hopper runs.
#include "ntt/checks.hpp"
#include "support/graphs.hpp"

namespace zks::test {
namespace {

ZKS_KERNEL_SET_SUITE(NttKernels);

std::vector<FieldId> fields_of(size_t bytes) {
  return built(field_entries(), [&](const FieldEntry& entry) {
    return entry.has_transform && entry.base == entry.id && element_bytes(entry.id) == bytes;
  });
}

TEST_P(NttKernels, EveryKindOfPassInEveryField) {
  const CudaStreams set = streams(1);
  for (const FieldId field : fields_of(32)) {
    check_transforms(set, coset(field, 12), {Major::kColumn, 2}, Where::kDevice);
    check_extensions(set, coset(field, 12), 1, {Major::kColumn, 3});
  }
  for (const FieldId field : fields_of(4)) {
    for (uint32_t log_size = 10; log_size <= 14; ++log_size)
      check_transforms(set, coset(field, log_size), {Major::kColumn, pow2(15 - log_size) + 1}, Where::kDevice);
    for (const uint32_t log_size : {10, 11}) check_extensions(set, coset(field, log_size + 2), 2, {Major::kRow, 36});
  }
}

TEST_P(NttKernels, WideElementsAtEveryDepthAndInEveryLayout) {
  const CudaStreams set = streams(1);
  for (const Domain& domain : {coset(kBn254, 17), Domain::standard(kBn254, 18), coset(kBn254, 20)})
    check_transforms(set, domain, {}, Where::kDevice);
  constexpr size_t kStride = (1 << 12) + 3;
  for (const BatchLayout layout :
       {BatchLayout{Major::kColumn, 5, kStride, kStride}, {Major::kRow, 5}, {Major::kRow, 16}})
    check_transforms(set, coset(kBn254, 12), layout, Where::kDevice);
  for (const uint32_t log_blowup : {1, 3}) {
    check_extensions(set, coset(kBn254, 17 + log_blowup), log_blowup, {});
    check_extensions(set, coset(kBn254, 12 + log_blowup), log_blowup, {Major::kRow, 5});
  }
}

TEST_P(NttKernels, NarrowElementsInSeveralPassesAndUnalignedLayouts) {
  const CudaStreams set = streams(1);
  for (const uint32_t log_size : {17, 20, 21})
    check_transforms(set, Domain::standard(kBabyBear, log_size), {}, Where::kDevice);
  check_extensions(set, coset(kBabyBear, 21), 1, {});
  for (const size_t columns : {12, 20, 33, 100})
    check_transforms(set, coset(kBabyBear, 11), {Major::kRow, columns}, Where::kDevice);
  for (const size_t gap : {1, 4})
    check_transforms(set, coset(kBabyBear, 14), {Major::kColumn, 3, pow2(14) + gap, pow2(14) + gap}, Where::kDevice);
}

TEST_P(NttKernels, ShardsRunBlockByBlock) {
  for (const auto& [members, domain] : {std::pair{8, coset(kBn254, 20)},
                                        {2, Domain::standard(kBn254, 21)},
                                        {4, Domain::standard(kBabyBear, 22)},
                                        {2, coset(kBabyBear, 18)},
                                        {4, coset(kGoldilocks, 19)},
                                        {4, Domain::standard(graphs::kBabyBearExt4, 18)}})
    check_sharded_transforms(streams(members), domain);
}

TEST_P(NttKernels, TheLargerTablesGiveWayUnderALimit) {
  constexpr uint32_t kLogSize = 17;
  Device& device = stream().device();
  device.trim();
  device.account().set_limit(device.account().usage().used + 6 * (sizeof(U256) << kLogSize));
  check_transforms(streams(1), Domain::standard(kBn254, kLogSize), {}, Where::kDevice);
  device.account().set_limit(SIZE_MAX);
}

void expect_agreement(const NttPlan& plan, Direction direction, const Data& input) {
  const auto transform_on = [&](KernelSet kernels) {
    const CudaStreams set = create_streams(small_gpus(kernels), std::array{0});
    const Span data = upload(*set[0], input);
    transform(set, plan, direction, data, data);
    return download(data);
  };
  EXPECT_TRUE(same(transform_on(KernelSet::kHopper), transform_on(KernelSet::kPortable)));
}

// The stored integers are 0, p - 1 or all ones below its top byte, in patterns that make sums or differences greatest.
TEST(NttKernelSets, AgreeOnExtremeValues) {
  if (visible_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  constexpr uint32_t kLogSize = 12;
  for (const FieldId field : kTransformFields) {
    const size_t bytes = element_bytes(field);
    if (entry_of(field).base != field || field == kGoldilocks) continue;
    Data least(bytes);
    least[0] = 1;
    Data dense(bytes, 0xff);
    dense.back() = 0x0f;
    std::vector<Data> values;
    for (const Data& extreme : {reference_map(field, OracleOp::OracleSub, Data(bytes), least), dense}) {
      for (const size_t mask : {0, 1, 0x3f, 0x800, 0xfff}) {
        for (size_t i = 0; i < pow2(kLogSize); ++i)
          values.push_back(std::popcount(i & mask) % 2 == 0 ? extreme : Data(bytes));
      }
    }
    const Data input = joined(values);
    const BatchLayout layout{Major::kColumn, values.size() >> kLogSize};
    for (const Orders orders : {Orders{Order::kNatural, Order::kBitReversed}, {Order::kBitReversed, Order::kNatural}})
      expect_agreement({Domain::standard(field, kLogSize), orders, layout}, Direction::kForward, input);
  }
}

// These have first passes of 3 and 4 stages, and a pass for row factors. The oracle would take minutes.
TEST(NttKernelSets, AgreeOnLongColumnsOfWideElements) {
  if (visible_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  for (const uint32_t log_size : {21, 22}) {
    const Data input = random_elements(kBn254, 1, pow2(log_size));
    for (const Orders orders : {Orders{Order::kNatural, Order::kBitReversed}, {Order::kBitReversed, Order::kNatural}}) {
      for (const Direction direction : {Direction::kForward, Direction::kInverse})
        expect_agreement({coset(kBn254, log_size), orders, {}}, direction, input);
    }
  }
}

}  // namespace
}  // namespace zks::test
