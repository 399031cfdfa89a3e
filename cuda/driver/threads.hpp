// Short-lived host threads. No pool outlives a call, so there is nothing to repair after fork or to stop at exit.
#pragma once

#include <cstddef>
#include <functional>

namespace zks {

// The cores that this process may use.
size_t host_cores();

// Calls task(i) for every i below `count` on at most `threads` threads, the caller's among them. After a failure no
// further task starts, and the first exception is rethrown once all have stopped.
void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& task);

// Covers [0, count) with calls of body(begin, end), on as many threads as pay when an item costs this many field
// multiplications.
void parallel_ranges(size_t count, size_t cost, const std::function<void(size_t, size_t)>& body);

}  // namespace zks
