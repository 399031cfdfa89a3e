// For ThreadSanitizer, so it keeps away from the oracle. Rust's tests check the same mix against arkworks.
#include "ops/msm/msm.hpp"
#include "ops/msm/points.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SUITE_ON(Threads, "cpu", "gpu");

TEST_P(Threads, EightShareOneSetAndOneSetOfBases) {
  constexpr size_t kLength = 16;
  const CudaStreams set = streams(2);
  const Data base = generator_of(kBn254G1);
  const Span points = Span::allocate(*set[0], kLength * base.size());
  multiply_fixed_base(*set[0], kBn254G1, points, host(base), host(random_bytes(1, kLength * 32)), ScalarForm::kPlain);
  const Bases bases(set, kBn254G1, points, {Placement::kSharded});
  const auto commit = [&](size_t seed) {
    Data values = random_bytes(seed, kLength * 32);
    for (size_t i = 0; i < kLength; ++i) values[32 * i + 31] = 0;
    const Domain domain = Domain::standard(kBn254, 4);
    transform(set, {domain, {}, {}}, Direction::kInverse, host(values), host(values));
    const std::vector<Span> shards = even_shards(set, kLength, 32);
    scatter(host(values), {}, shards);
    transform_sharded({domain, Direction::kInverse, {}, {}, 2}, shards);
    if (seed % 5 == 0) set[seed % 2]->device().trim();
    Data sum(base.size());
    PendingMsm(set, {kBn254G1, &bases, {0, kLength}, {}, shards}).wait(host(sum));
    return sum;
  };
  std::vector<Data> sums(32);
  on_threads(8, [&](size_t thread) {
    for (size_t seed = thread; seed < sums.size(); seed += 8) sums[seed] = commit(seed);
  });
  for (size_t seed = 0; seed < sums.size(); ++seed) EXPECT_TRUE(same(sums[seed], commit(seed)));
  EXPECT_FALSE(same(sums[0], sums[1]));
}

}  // namespace
}  // namespace zks::test
