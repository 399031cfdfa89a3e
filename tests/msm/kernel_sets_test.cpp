// Inputs that are large for a small card, so that special cases reach the kernels that only large inputs get.
#include "msm/checks.hpp"

namespace zks::test {
namespace {

ZKS_KERNEL_SET_SUITE(MsmKernels);

constexpr size_t kPoints = 150'000;

// Points that are these multiples of the generator, and the MSM by the oracle over just those few.
class DrawnBases {
 public:
  DrawnBases(GroupId group, const std::vector<U256>& logs)
      : group_(group), distinct_(reference_multiples(group, plain(logs))) {
    const size_t bytes = point_bytes(group);
    std::mt19937 random(1);
    points.resize(kPoints * bytes);
    for (size_t i = 0; i < kPoints; ++i)
      std::memcpy(&points[i * bytes], &distinct_[drawn_.emplace_back(random() % logs.size()) * bytes], bytes);
  }

  Data expected(const Data& scalars) const {
    std::vector<uint64_t> sums(distinct_.size() / point_bytes(group_));
    for (size_t i = 0; i < kPoints; ++i) sums[drawn_[i]] += load<uint16_t>(&scalars[2 * i]);
    std::vector<U256> weights(sums.size());
    std::ranges::transform(sums, weights.begin(), small);
    return reference_msm(group_, distinct_, plain(weights));
  }

  Data points;

 private:
  GroupId group_;
  Data distinct_;
  std::vector<size_t> drawn_;
};

TEST_P(MsmKernels, RepeatedOppositeAndInfiniteBasesInEveryGroup) {
  const CudaStreams set = streams(1);
  for (const GroupId group : kAllGroups) {
    const DrawnBases bases(group, {small(0), small(1), order_of(group).minus(small(1)), small(2), small(9)});
    const Data scalars = random_bytes(1, 2 * kPoints);
    EXPECT_TRUE(same(run(set, {.group = group, .points = host(bases.points), .width = {2}}, {host(scalars)}),
                     bases.expected(scalars)));
  }
}

// Less scratch makes smaller batches, more waves, and then chunks, whose buckets carry over.
TEST_P(MsmKernels, AnyDistributionUnderAnyLimit) {
  const CudaStreams set = streams(1);
  std::vector<U256> distinct(500);
  std::memcpy(distinct.data(), random_bytes(2, distinct.size() * kScalar).data(), distinct.size() * kScalar);
  Data sparse(2 * kPoints);
  for (size_t i = 0; i < kPoints; i += 50) sparse[2 * i] = 1;
  for (const GroupId group : {kBn254G1, kBn254G2, kBls12381G1}) {
    for (const DrawnBases& bases : {DrawnBases(group, distinct), DrawnBases(group, {small(3)})}) {
      const Span points = upload(stream(), bases.points);
      for (const Data& scalars : {random_bytes(1, 2 * kPoints), Data(2 * kPoints, 0x93), sparse}) {
        const Data expected = bases.expected(scalars);
        for (size_t limit = 64 << 20; limit > 2 << 20; limit -= limit / 5) {
          const MsmRequest request{.group = group, .points = points, .scratch_limit = limit, .width = {2}};
          ASSERT_TRUE(same(run(set, request, {host(scalars)}), expected)) << limit;
        }
      }
    }
  }
}

// Bases need not be on the curve for that: the formulas are the same, and so is the order within so short a sum.
TEST(MsmKernelSets, AgreeOnExtremeCoordinates) {
  if (visible_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  for (const GroupId group : kAllGroups) {
    const auto sum_on = [&](KernelSet kernels, const Data& points) {
      return run(create_streams(small_gpus(kernels), std::array{0}),
                 {.group = group, .points = host(points), .width = {1}}, {host(Data(2, 1))});
    };
    // Every word is full or empty, but for the top one of each coordinate, which stays below the modulus.
    const size_t bytes = point_bytes(group) % 96 == 0 ? 48 : 32;
    std::mt19937 random(1);
    for (int round = 0; round < 20; ++round) {
      Data points(2 * point_bytes(group), 0xff);
      for (size_t at = 0; at < points.size(); at += 4) {
        if (at % bytes == bytes - 4)
          store(&points[at], uint32_t{0x00ffffff} - static_cast<uint32_t>(at));
        else if (static_cast<int>(random() % 20) < round)
          store(&points[at], uint32_t{0});
      }
      ASSERT_TRUE(same(sum_on(KernelSet::kHopper, points), sum_on(KernelSet::kPortable, points)));
    }
  }
}

}  // namespace
}  // namespace zks::test
