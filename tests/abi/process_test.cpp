// The start and the end of a process. Each test runs in one of its own.
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/rig.hpp"
#include "zkstreams.h"

namespace {
bool is_forked_child = false;
}

// A forked child lacks the other threads, so LeakSanitizer would take whatever only their stacks point to for lost.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer looks for this name.
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return is_forked_child ? 1 : 0; }

namespace zks::test {
namespace {

class Process : public testing::TestWithParam<zks_backend> {
 protected:
  // The other style forks without starting afresh.
  Process() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  void SetUp() override {
    if (GetParam() == ZKS_BACKEND_CUDA && visible_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  }
};

INSTANTIATE_TEST_SUITE_P(On, Process, testing::Values(ZKS_BACKEND_CPU, ZKS_BACKEND_CUDA),
                         [](const auto& backend) { return backend.param == ZKS_BACKEND_CPU ? "cpu" : "gpu"; });

void require(bool holds) {
  if (!holds) std::abort();
}

[[noreturn]] void leave() {
  std::exit(0);  // NOLINT(concurrency-mt-unsafe): other threads at work are the point.
}

// A stream with long work queued on a buffer.
struct Busy {
  zks_stream stream{};
  zks_buffer buffer{};
  zks_span span{nullptr, 8 << 20, ZKS_MEMORY_LIBRARY};

  void start(zks_backend backend, zks_kind kind) {
    const int32_t ordinal = 0;
    zks_ntt_plan plan{.struct_size = sizeof(plan)};
    require(zks_streams_create(backend, &ordinal, 1, &stream) == ZKS_OK);
    require(zks_buffer_create(stream, kind, span.bytes, &buffer, &span.address) == ZKS_OK);
    require(zks_fill(stream, span, 1) == ZKS_OK && zks_ntt_plan_init(ZKS_FIELD_BN254, 18, &plan) == ZKS_OK);
    for (int i = 0; i < 4; ++i) require(zks_ntt({&stream, 1}, &plan, ZKS_DIRECTION_FORWARD, span, span) == ZKS_OK);
  }
};

TEST_P(Process, MayExitWithWorkInFlight) {
  EXPECT_EXIT((Busy().start(GetParam(), ZKS_KIND_DEVICE), leave()), testing::ExitedWithCode(0), "");
}

TEST_P(Process, MayDestroyBuffersInStatics) {
  struct Kept : Busy {
    Kept() = default;
    Kept(const Kept&) = delete;
    Kept& operator=(const Kept&) = delete;
    ~Kept() {
      zks_stream_destroy(stream);
      zks_buffer_destroy(buffer);
      std::cerr << "destroyed";
    }
  };
  const auto run = [] {
    // Made before the library's first call, so it goes after whatever that set up.
    static std::array<Kept, 2> kept;
    kept[0].start(GetParam(), ZKS_KIND_DEVICE);
    kept[1].start(GetParam(), ZKS_KIND_PINNED);
    leave();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "destroyeddestroyed");
}

TEST_P(Process, AForkedChildIsToldToRestartAndTheParentGoesOn) {
  const auto run = [] {
    Busy busy;
    busy.start(GetParam(), ZKS_KIND_DEVICE);
    const pid_t child = fork();
    if (child == 0) {
      is_forked_child = true;
      zks_element element;
      require(zks_fill(busy.stream, busy.span, 0) == ZKS_MUST_RESTART);
      require(std::string(zks_last_error()).find("forked") != std::string::npos);
      require(zks_buffer_destroy(busy.buffer) == ZKS_MUST_RESTART);
      require(zks_element_from_u64(ZKS_FIELD_BN254, 1, &element) == ZKS_OK);
      uint8_t bytes[32] = {};
      require(zks_elements_to_bytes(ZKS_FIELD_BN254, ZKS_BIG_ENDIAN, bytes, &element, 32) == ZKS_OK && bytes[31] == 1);
      leave();
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0);
    require(zks_streams_synchronize({&busy.stream, 1}) == ZKS_OK && zks_buffer_destroy(busy.buffer) == ZKS_OK);
    leave();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(ProcessStart, LoadingStartsNoThreadAndOpensNoDriver) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    require(zks_abi_version() >= 1);
    std::ifstream maps("/proc/self/maps");
    const std::string mapped(std::istreambuf_iterator<char>(maps), {});
    require(mapped.find("libc.so") != std::string::npos && mapped.find("libcuda.so") == std::string::npos);
    require(std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")) == 1);
    leave();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace zks::test
