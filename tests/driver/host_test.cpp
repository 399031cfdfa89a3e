#include "driver/host.hpp"

#include <fstream>
#include <latch>
#include <thread>

#include "driver/numa.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

namespace fs = std::filesystem;

std::pair<size_t, size_t> quotas_with(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::path(testing::TempDir()) / ("zkstreams-cgroups-" + std::to_string(getpid()));
  for (const auto& [name, contents] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << contents << "\n";
  }
  const Quotas quotas = read_quotas(root);
  fs::remove_all(root);
  return {quotas.cores, quotas.memory_bytes};
}

TEST(NearCores, AreThoseOfTheDevicesNodeUnlessItHasAllOrNone) {
  const cpu_set_t cores = process_cores();
  if (CPU_COUNT(&cores) < 2) GTEST_SKIP() << "needs two cores";
  int first = 0;
  while (!CPU_ISSET(first, &cores)) ++first;
  const fs::path root = fs::path(testing::TempDir()) / ("zkstreams-numa-" + std::to_string(getpid()));
  const auto near_with = [&](const std::string& list) {
    const fs::path device = root / "sys/bus/pci/devices/0000:3b:00.0";
    fs::create_directories(device);
    std::ofstream(device / "local_cpulist") << list << "\n";
    return cores_near("0000:3b:00.0", root);
  };
  EXPECT_EQ(near_with("0-" + std::to_string(first) + ",5000-5007"), std::vector{first});
  EXPECT_EQ(near_with("5000," + std::to_string(first)), std::vector{first});
  for (const char* list : {"0-4095", "5000-5007", ""}) EXPECT_TRUE(near_with(list).empty()) << list;
  EXPECT_TRUE(cores_near("0000:00:00.0", root).empty());
  fs::remove_all(root);
}

TEST(HostQuotas, AreTheTightestOfAGroupAndThoseAboveIt) {
  EXPECT_EQ(quotas_with({{"proc/self/cgroup", "0::/pod/prover"},
                         {"sys/fs/cgroup/pod/cpu.max", "250000 100000"},
                         {"sys/fs/cgroup/pod/memory.max", "max"},
                         {"sys/fs/cgroup/pod/prover/cpu.max", "max 100000"},
                         {"sys/fs/cgroup/pod/prover/memory.max", "1073741824"}}),
            std::pair(size_t{3}, size_t{1} << 30));
}

TEST(HostQuotas, AreFoundInAContainerOnCgroupsOfVersionOne) {
  EXPECT_EQ(quotas_with({{"proc/self/cgroup", "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n0::/"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "4096"}}),
            std::pair(size_t{1}, size_t{4096}));
}

TEST(HostQuotas, MayBeAbsent) {
  EXPECT_EQ(quotas_with({}), std::pair(SIZE_MAX, SIZE_MAX));
  EXPECT_EQ(quotas_with({{"proc/self/cgroup", "4:cpu:/"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::pair(SIZE_MAX, SIZE_MAX));
}

TEST(Pool, NestedLoopsFromManyThreadsCoverEveryIndexOnce) {
  std::vector<int> visits(6 * 20 * 50);
  on_threads(6, [&](size_t thread) {
    parallel_for(20, 20, [&](size_t outer) {
      parallel_for(50, 50, [&](size_t inner) { ++visits[(thread * 20 + outer) * 50 + inner]; });
    });
  });
  EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
}

TEST(Pool, RethrowsAFailureAndGoesOnWorking) {
  const auto fail_at_seven = [](size_t i) {
    if (i == 7) fail(Status::kInternal, "seven");
  };
  EXPECT_TRUE(fails([&] { parallel_for(100, 4, fail_at_seven); }, Status::kInternal, {"seven"}));
  // It ends only if a thread of the pool joins in.
  std::latch both(2);
  parallel_for(2, 2, [&](size_t) { both.arrive_and_wait(); });
}

}  // namespace
}  // namespace zks::test
