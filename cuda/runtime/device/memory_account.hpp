// The bytes that the library holds on one device, and their limit.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace zks {

struct MemoryUsage {
  size_t used;
  size_t peak;
  size_t limit;
};

// Memory counts as used from the call that allocates it to the call that frees it. Thread-safe.
class MemoryAccount {
 public:
  // A rehearsal's account counts what it would add to the real one, and refuses nothing.
  explicit MemoryAccount(size_t device_bytes, const MemoryAccount* real = nullptr)
      : device_bytes_(device_bytes), real_(real) {}

  MemoryUsage usage() const { return {used(), static_cast<size_t>(peak_), limit()}; }
  size_t limit() const { return real_ != nullptr ? real_->limit() : limit_.load(); }
  void set_limit(size_t bytes) { limit_ = bytes; }
  void reset_peak() { peak_ = used_.load(); }

  // The limit, or all of the device's memory if that is less.
  size_t capacity() const { return std::min(limit(), device_bytes_); }
  // What the limit still allows.
  size_t headroom() const { return left_of(limit(), used()); }
  // What the capacity still allows, now and once all scratch and tables are gone.
  size_t room() const { return left_of(capacity(), used()); }
  size_t room_alone() const { return left_of(capacity(), kept_); }

  // Comes before the allocation, and counts toward the peak only once that has succeeded.
  bool try_charge(size_t bytes) {
    const size_t most = real_ != nullptr ? SIZE_MAX : limit();
    ptrdiff_t used = used_;
    do {
      if (bytes > left_of(most, std::max<ptrdiff_t>(used, 0))) return false;
    } while (!used_.compare_exchange_weak(used, used + static_cast<ptrdiff_t>(bytes)));
    return true;
  }

  void note_peak() {
    const ptrdiff_t used = used_;
    ptrdiff_t peak = peak_;
    while (peak < used && !peak_.compare_exchange_weak(peak, used)) {
    }
  }

  void refund(size_t bytes) { used_ -= static_cast<ptrdiff_t>(bytes); }

  // Of the bytes used, those that stay until a caller drops them, so that no call can wait for them.
  void add_kept(size_t bytes) { kept_ += bytes; }
  void remove_kept(size_t bytes) { kept_ -= bytes; }

 private:
  static size_t left_of(size_t all, size_t taken) { return all - std::min(all, taken); }

  size_t used() const { return std::max<ptrdiff_t>(used_ + (real_ != nullptr ? real_->used_.load() : 0), 0); }

  size_t device_bytes_;
  const MemoryAccount* real_;
  // Negative in a rehearsal that has dropped tables.
  std::atomic<ptrdiff_t> used_ = 0;
  std::atomic<ptrdiff_t> peak_ = 0;
  std::atomic<size_t> kept_ = 0;
  std::atomic<size_t> limit_ = SIZE_MAX;
};

}  // namespace zks
