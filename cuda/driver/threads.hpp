// The process's one pool of host threads, which runs staging copies, host arithmetic and the CPU backend's streams.
//
// Threads start when there is work for them, and end after a while without. Whoever gives the pool work takes part in
// it, so everything still finishes when all threads are busy or none can start. A forked child gets an empty pool.
#pragma once

#include <cstddef>
#include <functional>

namespace zks {

// The most threads that the pool has: the process's cores, or fewer if they are capped.
size_t host_threads();

// Zero goes back to the cap in ZKSTREAMS_THREADS, or to none.
void cap_host_threads(size_t most);

// Calls task(i) for every i below `count` on at most `threads` threads, the caller's among them. After a failure no
// further task starts, and the first exception is rethrown once all have stopped.
void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& task);

// Covers [0, count) with calls of body(begin, end), on as many threads as pay when an item costs this many field
// multiplications.
void parallel_ranges(size_t count, size_t cost, const std::function<void(size_t, size_t)>& body);

// Has a thread of the pool call `job`, which must not throw. Returns false, and drops it, if there can be no thread.
bool run_in_background(std::function<void()> job) noexcept;

}  // namespace zks
