// The CPU backend where memory, threads or cores are scarce, through the C ABI. Each test has a process of its own.
#include <gtest/gtest.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "driver/host.hpp"
#include "zkstreams.h"

namespace zks::test {
namespace {

#define ZKS_SCARCE_TEST(name)                                             \
  void name();                                                            \
  TEST(Scarce, name) {                                                    \
    GTEST_FLAG_SET(death_test_style, "threadsafe");                       \
    EXPECT_EXIT((name(), std::_Exit(0)), testing::ExitedWithCode(0), ""); \
  }                                                                       \
  void name()

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << what << '\n';
  std::_Exit(1);
}

void ok(zks_status status) { require(status == ZKS_OK, zks_last_error()); }

// A figure of /proc/self/status, in its own unit.
size_t status_figure(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != name + ":") {
  }
  size_t value = 0;
  require(static_cast<bool>(status >> value), "no " + name);
  return value;
}

class Streams {
 public:
  explicit Streams(const std::vector<int32_t>& ordinals) : members_(ordinals.size()) {
    ok(zks_streams_create(ZKS_BACKEND_CPU, ordinals.data(), ordinals.size(), members_.data()));
  }

  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;

  ~Streams() {
    for (const zks_stream stream : members_) zks_stream_destroy(stream);
  }

  zks_stream operator[](size_t member) const { return members_[member]; }
  zks_streams all() const { return {members_.data(), members_.size()}; }

 private:
  std::vector<zks_stream> members_;
};

template <class T>
zks_span span_of(std::vector<T>& values) {
  return {values.data(), values.size() * sizeof(T), ZKS_MEMORY_HOST};
}

using Point = std::array<uint64_t, 8>;

// On copies of the generator, with scalars that cancel in pairs but for a one. So each sum is the generator.
class Msms {
 public:
  Msms(size_t length, size_t batch) : points_(length), scalars_(length * batch), scalar_span_(span_of(scalars_)) {
    // The order of BN254's group.
    constexpr zks_element kOrder{{0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}};
    for (Point& point : points_) ok(zks_group_generator(ZKS_GROUP_BN254_G1, &point, sizeof(point)));
    for (size_t i = 0; i < scalars_.size(); i += 2) {
      const uint64_t value = i * 40503 % 65521;
      scalars_[i] = {{value + (i % length == 0 ? 1 : 0)}};
      scalars_[i + 1] = kOrder;
      scalars_[i + 1].limbs[0] -= value;
    }
    request = {.struct_size = sizeof(request),
               .group = ZKS_GROUP_BN254_G1,
               .form = ZKS_SCALAR_PLAIN,
               .points = span_of(points_),
               .scalars = {&scalar_span_, 1},
               .batch = batch};
  }

  void run(const Streams& streams) const {
    std::vector<Point> sums(request.batch);
    ok(zks_msm(streams.all(), &request, sums.data(), span_of(sums).bytes));
    check(sums);
  }

  void check(const std::vector<Point>& sums) const {
    require(sums == std::vector(sums.size(), points_[0]), "a wrong sum");
  }

  zks_msm_request request{};

 private:
  std::vector<Point> points_;
  std::vector<zks_element> scalars_;
  zks_span scalar_span_;
};

// The constant one has the value one everywhere.
void transform_constants(const Streams& streams, uint32_t log_size, size_t columns) {
  zks_ntt_plan plan{.struct_size = sizeof(plan)};
  ok(zks_ntt_plan_init(ZKS_FIELD_GOLDILOCKS, log_size, &plan));
  plan.columns = columns;
  std::vector<uint64_t> data(columns << log_size);
  for (size_t column = 0; column < columns; ++column) data[column << log_size] = 1;
  ok(zks_ntt(streams.all(), &plan, ZKS_DIRECTION_FORWARD, span_of(data), span_of(data)));
  require(data == std::vector<uint64_t>(data.size(), 1), "a wrong transform");
}

zks_status allocate_and_drop(zks_stream stream, size_t bytes) {
  zks_buffer buffer{};
  void* address = nullptr;
  const zks_status status = zks_buffer_create(stream, ZKS_KIND_DEVICE, bytes, &buffer, &address);
  return status != ZKS_OK ? status : zks_buffer_destroy(buffer);
}

size_t cores() {
  cpu_set_t allowed;
  require(sched_getaffinity(getpid(), sizeof(allowed), &allowed) == 0, "no affinity");
  return std::min<size_t>(CPU_COUNT(&allowed), read_quotas().cores);
}

ZKS_SCARCE_TEST(EightThreadsOfMsmsTakeTurnsUnderALimit) {
  const Msms msms(1 << 16, 1);
  ok(zks_memory_set_limit(Streams({0})[0], 16 << 20));
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 5; ++i) msms.run(Streams({0}));
    });
  }
}

ZKS_SCARCE_TEST(AHostTransformUsesFewerStreamsOfOneDevice) {
  const Streams streams({0, 0, 0});
  ok(zks_memory_set_limit(streams[0], 3 << 20));
  transform_constants(streams, 17, 6);
}

ZKS_SCARCE_TEST(TheResultsOfManyMsmsMayExceedTheScratchLimit) {
  Msms msms(4, 20000);
  msms.request.scratch_limit = 2 << 20;
  const Streams streams({0});
  msms.run(streams);
  zks_memory_usage usage{.struct_size = sizeof(usage)};
  ok(zks_memory_describe(streams[0], &usage));
  require(usage.peak <= msms.request.scratch_limit, "a peak of " + std::to_string(usage.peak));
}

ZKS_SCARCE_TEST(ALongQueueOfMsmsStaysNearTheLimit) {
  constexpr size_t kLimit = 64 << 20;
  Msms msms(1024, 1);
  const Streams streams({0});
  ok(zks_memory_set_limit(streams[0], kLimit));
  // With resident inputs, starting one waits for nothing.
  ok(zks_bases_create(streams.all(), ZKS_GROUP_BN254_G1, std::exchange(msms.request.points, {}), nullptr,
                      &msms.request.bases));
  msms.request.length = 1024;
  zks_buffer owner{};
  zks_span scalars{};
  ok(zks_make_available(streams[0], msms.request.scalars.parts[0], &owner, &scalars));
  msms.request.scalars = {&scalars, 1};
  const size_t before_kib = status_figure("VmRSS");
  size_t most_held = 0;
  std::vector<zks_pending> queue(3000);
  for (zks_pending& pending : queue) {
    ok(zks_msm_start(streams.all(), &msms.request, &pending));
    const struct mallinfo2 heap = mallinfo2();
    most_held = std::max(most_held, heap.uordblks + heap.hblkhd);
  }
  std::vector<Point> sum(1);
  for (const zks_pending pending : queue) {
    ok(zks_pending_wait(pending, sum.data(), sizeof(Point)));
    msms.check(sum);
  }
  most_held = std::max(most_held, (status_figure("VmHWM") - before_kib) << 10);
  require(most_held < kLimit * 3 / 2, std::to_string(most_held) + " bytes held");
}

ZKS_SCARCE_TEST(OneDeviceWaitsForTheFreesOfAnother) {
  constexpr size_t kBytes = 240 << 20;
  const Streams streams({0, 1});
  zks_buffer owner{};
  zks_span column{nullptr, 32 << 18, ZKS_MEMORY_LIBRARY};
  zks_ntt_plan plan{.struct_size = sizeof(plan)};
  ok(zks_ntt_plan_init(ZKS_FIELD_BN254, 18, &plan));
  plan.evaluation_order = ZKS_ORDER_BIT_REVERSED;
  ok(zks_buffer_create(streams[0], ZKS_KIND_DEVICE, column.bytes, &owner, &column.address));
  ok(zks_fill(streams[0], column, 1));
  const auto keep_busy = [&] {
    for (int i = 0; i < 10; ++i) ok(zks_ntt(streams.all(), &plan, ZKS_DIRECTION_FORWARD, column, column));
  };
  // All threads have their stacks and heaps after this.
  keep_busy();
  ok(zks_streams_synchronize(streams.all()));
  const rlim_t room_for_one = (status_figure("VmSize") << 10) + 2 * kBytes - (16 << 20);
  const rlimit address_space{room_for_one, room_for_one};
  require(setrlimit(RLIMIT_AS, &address_space) == 0, "no limit");
  keep_busy();
  ok(allocate_and_drop(streams[0], kBytes));
  ok(allocate_and_drop(streams[1], kBytes));
}

ZKS_SCARCE_TEST(RequestsWithStreamsOfTheirOwnLeaveNoThreads) {
  for (int request = 0; request < 300; ++request) transform_constants(Streams({0}), 6, 2);
  require(status_figure("Threads") <= 1 + cores(), std::to_string(status_figure("Threads")) + " threads");
}

ZKS_SCARCE_TEST(EverythingWorksIfNoThreadCanStart) {
  pthread_attr_t impossible;
  require(pthread_attr_init(&impossible) == 0 && pthread_attr_setstacksize(&impossible, size_t{1} << 60) == 0 &&
              pthread_setattr_default_np(&impossible) == 0,
          "no attributes");
  const Streams streams({0, 1});
  transform_constants(streams, 17, 4);
  const Msms msms(1024, 2);
  zks_pending pending{};
  ok(zks_msm_start(streams.all(), &msms.request, &pending));
  for (uint32_t done = 0; done == 0;) ok(zks_pending_is_done(pending, &done));
  msms.run(streams);
  require(status_figure("Threads") == 1, "a thread did start");
}

ZKS_SCARCE_TEST(AFirstCallFromAThreadOnOneCoreLeavesThePoolAllCores) {
  const size_t expected = cores();
  cpu_set_t all;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  require(sched_getaffinity(0, sizeof(all), &all) == 0 && sched_setaffinity(0, sizeof(one), &one) == 0, "no affinity");
  const Streams streams({0});
  transform_constants(streams, 17, 4);
  zks_device_properties device{.struct_size = sizeof(device)};
  ok(zks_device_describe(streams[0], &device));
  require(device.multiprocessors == expected, std::to_string(device.multiprocessors) + " cores");
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const pid_t thread = std::stoi(task.path().filename());
    cpu_set_t own;
    require(thread == getpid() || (sched_getaffinity(thread, sizeof(own), &own) == 0 && CPU_EQUAL(&own, &all)),
            "a thread of the pool is bound");
  }
}

ZKS_SCARCE_TEST(ASettingCapsTheThreads) {
  setenv("ZKSTREAMS_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  const Streams streams({0, 1, 2});
  transform_constants(streams, 17, 6);
  Msms(1 << 12, 3).run(streams);
  require(status_figure("Threads") <= 2, std::to_string(status_figure("Threads")) + " threads");
}

ZKS_SCARCE_TEST(AMistypedSettingIsNamed) {
  for (const char* name : {"ZKSTREAMS_THREADS", "ZKSTREAMS_PEERS"}) {
    setenv(name, "many", 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
    const int32_t ordinal = 0;
    zks_stream stream{};
    require(zks_streams_create(ZKS_BACKEND_CPU, &ordinal, 1, &stream) == ZKS_INVALID_ARGUMENT &&
                std::strstr(zks_last_error(), name) != nullptr,
            name);
    unsetenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  }
}

// Conversions use the pool and no device, so the child may do everything.
ZKS_SCARCE_TEST(AForkedChildGetsAPoolOfItsOwn) {
  const auto convert = [] {
    std::vector<zks_element> zeros(1 << 18);
    ok(zks_elements_to_bytes(ZKS_FIELD_BN254, ZKS_BIG_ENDIAN, zeros.data(), zeros.data(), span_of(zeros).bytes));
  };
  convert();
  const pid_t child = fork();
  convert();
  transform_constants(Streams({0}), 17, 4);
  int status = 0;
  require(child == 0 || (waitpid(child, &status, 0) == child && status == 0), "the child failed");
}

ZKS_SCARCE_TEST(ADryRunTakesAHundredThousandLiveBuffersOfAnyKind) {
  constexpr size_t kBuffers = 100'000;
  const Streams streams({0});
  ok(zks_dry_run_begin());
  for (size_t i = 0; i < kBuffers; ++i) {
    zks_buffer buffer{};
    void* address = nullptr;
    ok(zks_buffer_create(streams[0], i % 2 == 0 ? ZKS_KIND_DEVICE : ZKS_KIND_MANAGED, 64, &buffer, &address));
  }
  size_t peak = 0;
  ok(zks_dry_run_end(streams.all(), &peak));
  require(peak == 64 * kBuffers, "a peak of " + std::to_string(peak));
}

ZKS_SCARCE_TEST(TheHostCannotReadTheMemoryOfADryRunAfterwards) {
  const Streams streams({0});
  for (const zks_kind kind : {ZKS_KIND_PINNED, ZKS_KIND_MANAGED}) {
    zks_buffer owner{};
    zks_span memory{nullptr, 32, ZKS_MEMORY_LIBRARY};
    size_t peak = 0;
    ok(zks_dry_run_begin());
    ok(zks_buffer_create(streams[0], kind, memory.bytes, &owner, &memory.address));
    ok(zks_host_access(memory, ZKS_MODE_WRITE));
    std::memset(memory.address, 7, memory.bytes);
    ok(zks_dry_run_end(streams.all(), &peak));
    require(zks_host_access(memory, ZKS_MODE_READ) == ZKS_INVALID_ARGUMENT, "the host may read it");
    std::vector<uint8_t> copied(memory.bytes);
    memory.memory = ZKS_MEMORY_HOST;
    require(zks_copy({}, span_of(copied), memory) == ZKS_INVALID_ARGUMENT, "it passes for ordinary memory");
    ok(zks_buffer_destroy(owner));
  }
}

}  // namespace
}  // namespace zks::test
