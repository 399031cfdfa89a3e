// The frame of every ABI call: no exception leaves it.
#pragma once

#include "driver/error.hpp"
#include "zkstreams.h"

namespace zks::ffi {

// Fails in a forked child, where the parent's threads, locks and GPU context are gone.
void check_not_forked();

// Saves the current exception's message for zks_last_error.
zks_status report_current_exception() noexcept;

template <class Body>
zks_status call(Body body) noexcept {
  try {
    check_not_forked();
    body();
    return ZKS_OK;
  } catch (...) {
    return report_current_exception();
  }
}

}  // namespace zks::ffi
