// The frame of every ABI call: no exception leaves it.
#pragma once

#include "driver/error.hpp"
#include "zkstreams.h"

namespace zks::ffi {

// Whether this is a forked child, where the parent's threads, locks and GPU context are gone.
bool is_forked();
void check_not_forked();

// Also fails after a device was lost.
void check_usable();

// Saves the current exception's message for zks_last_error.
zks_status report_current_exception() noexcept;

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(Status::kInvalidArgument, name, " is null");
  if (reinterpret_cast<uintptr_t>(pointer) % alignof(T) != 0) {
    fail(Status::kInvalidArgument, name, " at ", static_cast<const void*>(pointer), " is not aligned to ", alignof(T),
         " bytes");
  }
  return *pointer;
}

// For calls that only compute on the host, and so work whatever has happened.
template <class Body>
zks_status pure_call(Body body) noexcept {
  try {
    body();
    return ZKS_OK;
  } catch (...) {
    return report_current_exception();
  }
}

template <class Body>
zks_status call(Body body) noexcept {
  return pure_call([&] {
    check_usable();
    body();
  });
}

}  // namespace zks::ffi
