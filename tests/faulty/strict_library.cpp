// Makes a libzkstreams.so whose CPU backend is the strict driver, so that Rust's tests can fail its calls. The linker
// sends the library's call of make_cpu_driver here.
#include <gtest/gtest.h>

#include "support/strict_driver.hpp"
#include "zkstreams.h"

namespace {

zks::test::StrictDriver* driver = nullptr;

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the linker needs to see it.
std::unique_ptr<zks::Driver> make_strict_driver() asm("__wrap__ZN3zks15make_cpu_driverEv");

std::unique_ptr<zks::Driver> make_strict_driver() {
  auto made =
      std::make_unique<zks::test::StrictDriver>(zks::test::StrictOptions{.devices = 2, .memory_bytes = 16 << 20});
  driver = made.get();
  return made;
}

// All need a stream to have been made.
extern "C" {

ZKS_API void zks_strict_fail_after(size_t calls, zks_status status) {
  driver->fail_after(calls, static_cast<zks::Status>(status));
}

ZKS_API bool zks_strict_disarm() { return driver->disarm(); }
ZKS_API size_t zks_strict_device_blocks() { return driver->device_blocks(); }
ZKS_API size_t zks_strict_work_enqueued() { return driver->graph().size(); }
ZKS_API size_t zks_strict_concurrent_kernels(size_t first) { return driver->concurrent_kernels(first); }
ZKS_API bool zks_strict_saw_misuse() { return testing::Test::HasFailure(); }
}
