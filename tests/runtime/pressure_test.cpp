// Calls that each fit alone, from threads that compete for the memory. It keeps away from the oracle for
// ThreadSanitizer's sake: the results are compared with those of the same calls without a limit.
#include <future>

#include "ops/msm/msm.hpp"
#include "ops/msm/points.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "ops/vec/vec.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SHARDED_SUITE(Pressure);

// Sets a limit of so many bytes above what each device holds.
class Limit {
 public:
  Limit(StreamSet streams, size_t bytes) : streams_(streams) {
    for (const auto& stream : streams) {
      stream->device().trim();
      MemoryAccount& account = stream->device().account();
      account.set_limit(account.usage().used + bytes);
      account.reset_peak();
    }
  }

  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;

  ~Limit() {
    for (const auto& stream : streams_) {
      MemoryAccount& account = stream->device().account();
      EXPECT_LE(account.usage().peak, account.limit());
      account.set_limit(SIZE_MAX);
    }
  }

 private:
  StreamSet streams_;
};

// Below the modulus, and short enough to keep an MSM quick.
Data short_numbers(uint64_t seed, size_t count) {
  Data numbers = random_bytes(seed, 32 * count);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = i % 32 == 0 ? numbers[i] : 0;
  return numbers;
}

using Job = std::function<Data(StreamSet)>;

// Operations of every kind that takes scratch, on inputs that stay.
class Jobs {
 public:
  explicit Jobs(StreamSet set)
      : points_(make_points(*set[0])),
        sharded_(set, kBn254G1, points_, {Placement::kSharded}),
        resident_(upload(*set[0], numbers_)) {}

  std::vector<Job> all() const {
    return {[this](StreamSet set) { return sum(set, {.group = kBn254G1, .points = points_}); },
            [this](StreamSet set) { return sum(set, {.group = kBn254G1, .bases = &sharded_, .range = {0, kLength}}); },
            [this](StreamSet set) {
              Data columns = numbers_;
              const NttPlan plan{Domain::standard(kBn254, 10), {}, {.columns = kLength >> 10}};
              transform(set, plan, Direction::kForward, host(columns), host(columns));
              return columns;
            },
            [this](StreamSet set) {
              Data extended(2 * numbers_.size());
              extend(set, {Domain::standard(kBn254, 11), {}, {.columns = kLength >> 10}}, 1, host(extended), resident_);
              return extended;
            },
            [this](StreamSet set) {
              Data value(32);
              evaluate(*set[0], kBn254, resident_, Domain::standard(kBn254, 3).root, host(value));
              return value;
            }};
  }

 private:
  static constexpr size_t kLength = 4096;

  static Span make_points(Stream& stream) {
    const Data base = generator_of(kBn254G1);
    Span points = Span::allocate(stream, kLength * base.size());
    multiply_fixed_base(stream, kBn254G1, points, host(base), host(short_numbers(1, kLength)), ScalarForm::kPlain);
    return points;
  }

  Data sum(StreamSet set, MsmRequest request) const {
    const Span scalars = host(numbers_);
    request.scalars = {&scalars, 1};
    request.form = ScalarForm::kPlain;
    Data result(64);
    msm(set, request, host(result));
    return result;
  }

  Data numbers_ = short_numbers(2, kLength);
  Span points_;
  Bases sharded_;
  Span resident_;
};

// To the byte.
size_t least_limit_for_each_alone(StreamSet set, const std::vector<Job>& jobs) {
  size_t enough = 0;
  for (const Job& job : jobs) {
    const auto fits = [&](size_t bytes) {
      const Limit limit(set, bytes);
      return !fails([&] { job(set); }, Status::kOutOfMemory);
    };
    if (fits(enough)) continue;
    size_t too_few = std::exchange(enough, size_t{16} << 20);
    while (enough - too_few > 1) {
      const size_t middle = (too_few + enough) / 2;
      (fits(middle) ? enough : too_few) = middle;
    }
  }
  return enough;
}

TEST_P(Pressure, RandomMixesOfThreadsAndLimitsNeverFail) {
  // Two devices where there are two, and several streams on each.
  const auto fresh_set = [&] {
    CudaStreams set = streams(2);
    for (const auto& twin : streams(2)) set.push_back(twin);
    return set;
  };
  const CudaStreams shared = fresh_set();
  const Jobs inputs(shared);
  const std::vector<Job> jobs = inputs.all();
  std::vector<Data> expected;
  for (const Job& job : jobs) expected.push_back(job(shared));
  const size_t least = least_limit_for_each_alone(shared, jobs);
  for (uint64_t seed = 0; seed < 4; ++seed) {
    std::mt19937_64 random(seed);
    const Limit limit(shared, least + (seed == 0 ? 0 : random() % (2 * least)));
    on_threads(3 + random() % 6, [&](size_t thread) {
      std::mt19937_64 own(100 * seed + thread);
      const CudaStreams set = own() % 2 == 0 ? shared : fresh_set();
      for (int call = 0; call < 5; ++call) {
        const size_t job = own() % jobs.size();
        EXPECT_TRUE(same(jobs[job](set), expected[job])) << "seed " << seed << ", job " << job;
      }
    });
  }
}

TEST_P(Pressure, ShardsOnOneDeviceNeedNoMoreThanOneStreamDoes) {
  const CudaStreams one = streams(1);
  const CudaStreams three{one[0], streams(1)[0], streams(1)[0]};
  const Jobs inputs(three);
  const Job on_shards = inputs.all()[1];
  const Data expected = inputs.all()[0](one);
  const Limit limit(one, least_limit_for_each_alone(one, {on_shards}));
  EXPECT_TRUE(same(on_shards(three), expected));
}

TEST_P(Pressure, OnlyACallThatCouldFitWaitsForAnothersScratch) {
  const CudaStreams set = streams(1);
  const Limit limit(set, 1 << 20);
  std::future<size_t> waiting;
  {
    Workspace workspace(set);
    const Span scratch = workspace.reserve(0, [&] { return Span::allocate(*set[0], 1 << 20); });
    const auto allocate = [&](size_t bytes) {
      return Allocation::allocate_for_caller(*set[0], MemoryKind::kDevice, bytes)->size();
    };
    const size_t too_many = set[0]->device().account().limit() + 1;
    const Data zeros(2 * round_up(too_many, 1 << 20));
    const NttPlan huge{Domain::standard(kBabyBear, 19), {}, {.columns = zeros.size() >> 21}};
    // These would hang if they waited.
    on_threads(1, [&](size_t) {
      EXPECT_TRUE(fails([&] { allocate(too_many); }, Status::kOutOfMemory, {"limit"}));
      EXPECT_TRUE(fails([&] { transform(set, huge, Direction::kForward, host(zeros), host(zeros)); },
                        Status::kOutOfMemory, {"limit"}));
    });
    waiting = std::async(std::launch::async, allocate, 1 << 20);
    EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  }
  EXPECT_EQ(waiting.get(), 1U << 20);
}

TEST(StrictPressure, HostDataGoesToTheDevicesThatHaveRoom) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 1});
  set[0]->device().account().set_limit(0);
  const Domain domain = Domain::standard(kBabyBear, 18);
  const Data column = random_elements(kBabyBear, 1, domain.size());
  Data batch = joined({column, column});
  transform(set, {domain, {}, {.columns = 2}}, Direction::kForward, host(batch), host(batch));
  EXPECT_TRUE(same(batch, joined(std::vector<Data>(2, reference_ntt(kBabyBear, column, domain.shift)))));
}

TEST(StrictPressure, ThreadsTakeTurnsOnAFullDeviceWithoutALimit) {
  Strict strict({.memory_bytes = 2 << 20});
  const CudaStreams set = strict.streams({0});
  const Jobs inputs(set);
  const Job job = inputs.all()[0];
  const Data expected = job(set);
  on_threads(8, [&](size_t) { EXPECT_TRUE(same(job(strict.streams({0})), expected)); });
}

}  // namespace
}  // namespace zks::test
