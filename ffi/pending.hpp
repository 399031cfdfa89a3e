// What the shims of asynchronous results share.
#pragma once

#include "arguments.hpp"
#include "runtime/transfer/pending.hpp"

namespace zks::ffi {

using PendingHandles = Handles<zks_pending, Pending>;

inline std::function<void()> callback_of(zks_callback callback, void* context) {
  if (callback == nullptr) fail(Status::kInvalidArgument, "callback is null");
  return [callback, context] { callback(context); };
}

}  // namespace zks::ffi
