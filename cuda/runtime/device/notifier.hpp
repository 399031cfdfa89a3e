// Tells callers when work has finished, so that they need neither block nor poll.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/device/event.hpp"

namespace zks {

using Events = std::vector<std::shared_ptr<Event>>;

// Unless it fails, has `callback` called exactly once: when all the events, which are of one driver, are done, or when
// their device has failed. One thread of the library runs all callbacks. They may call the library, and must not throw.
void notify_when_done(Events events, std::function<void()> callback);

}  // namespace zks
