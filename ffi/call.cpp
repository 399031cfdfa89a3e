#include "call.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdio>

namespace zks::ffi {
namespace {

static_assert(static_cast<zks_status>(Status::kInvalidArgument) == ZKS_INVALID_ARGUMENT &&
              static_cast<zks_status>(Status::kInvalidElement) == ZKS_INVALID_ELEMENT);

// Plain data, so that reporting needs no memory and works while a thread is exiting.
thread_local char last_message[1024];
thread_local size_t last_index;

std::atomic<bool> forked = false;
std::atomic<bool> lost = false;

zks_status report(Status status, const char* message) {
  if (status == Status::kMustRestart) lost = true;
  std::snprintf(last_message, sizeof(last_message), "%s", message);
  return static_cast<zks_status>(status);
}

}  // namespace

bool is_forked() { return forked.load(std::memory_order_relaxed); }

void check_not_forked() {
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (is_forked()) {
    fail(Status::kMustRestart, "this process was forked after it used the library; it must restart through exec");
  }
}

void check_usable() {
  check_not_forked();
  if (lost.load(std::memory_order_relaxed)) {
    fail(Status::kMustRestart, "a device was lost in an earlier call; the process must restart");
  }
}

zks_status report_current_exception() noexcept {
  try {
    throw;
  } catch (const ErrorAt& error) {
    last_index = error.index();
    return report(error.status(), error.what());
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(Status::kOutOfMemory, "the host is out of memory");
  } catch (const std::length_error&) {
    return report(Status::kOutOfMemory, "the request is larger than the host's address space");
  } catch (const std::exception& error) {
    return report(Status::kInternal, error.what());
  } catch (...) {
    return report(Status::kInternal, "unknown exception");
  }
}

}  // namespace zks::ffi

uint32_t zks_abi_version() { return ZKS_ABI_VERSION; }
const char* zks_last_error() { return zks::ffi::last_message; }
size_t zks_last_error_index() { return zks::ffi::last_index; }
