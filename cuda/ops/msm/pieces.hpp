// How buckets are cut into pieces of bounded length, so that no scalar distribution leaves one thread with more work
// than the others. A bucket of several pieces gets an even number of slots for their sums, which are then merged.
#pragma once

#include "math/bits.hpp"

namespace zks {

inline constexpr uint32_t kNoSeed = UINT32_MAX;

// sums[target] = sums[seed] + the points of `length` sorted entries. Slots follow the buckets in `sums`.
struct alignas(16) Piece {
  uint32_t start;
  uint32_t length;
  uint32_t target;
  uint32_t seed;
};

// Adds two neighbouring slots of a bucket, then goes up the tree of its slots.
struct alignas(16) Merge {
  uint32_t bucket;
  uint32_t first_slot;
  uint32_t slots;
  // How many of the two halves that meet at this pair have been summed.
  uint32_t arrivals;
};

// Counted on the device, since reading them back would stall it.
struct Totals {
  uint32_t entries;
  uint32_t pieces;
  uint32_t slots;
  // Of the GPU's list of long buckets.
  uint32_t stretches;
};

// Whether the buckets already hold the sums of earlier chunks.
enum class Buckets : uint8_t { kEmpty, kCarried };

struct Cutting {
  // Shorter pieces end sooner and need more merges, which cost 1.4 times an entry's addition.
  static constexpr uint32_t kMinLength = 4;
  static constexpr uint32_t kMaxLength = 255;

  // Enough to keep the device evenly busy to the end.
  uint32_t wanted_pieces;
  uint32_t bucket_count;
  Buckets buckets;

  ZKS_INLINE uint32_t cap(uint32_t entries) const {
    const uint32_t even = entries / wanted_pieces + 1;
    return even < kMinLength ? kMinLength : lesser(even, uint32_t{kMaxLength});
  }

  // A cut bucket of s entries has at most 2s / cap slots.
  uint64_t max_slots(uint64_t max_entries) const {
    const uint64_t at_longest = max_entries / kMaxLength + 1;
    return 2 * lesser(max_entries / kMinLength, at_longest > wanted_pieces ? at_longest : wanted_pieces);
  }
};

// How the kernel of batched affine additions is shaped.
struct BatchedAffine {
  // Points of scratch for each thread: the longest piece after one round, and after two.
  static constexpr uint32_t kSlots = 3 * (Cutting::kMaxLength / 4 + 1);
  // A round with fewer pairs than this loses more on its inversion than it saves.
  static constexpr uint32_t kMinPairs = 24;
};

// Blocks of this many threads add points. As many share a multiprocessor as fit without spilling an addition.
inline constexpr uint32_t kAddingThreads = 128;
constexpr uint32_t adding_blocks(size_t point_bytes) { return point_bytes == 64 ? 4 : point_bytes == 96 ? 3 : 2; }

// The kernels for Hopper also hold a matrix and the next point.
constexpr uint32_t hopper_blocks(size_t point_bytes) { return point_bytes == 64 ? 3 : 2; }

// A bucket's pieces: `full` of the cap's length, then perhaps a last one of any length up to the cap.
struct BucketCut {
  uint32_t bucket;
  uint32_t start;
  uint32_t size;
  uint32_t cap;
  Buckets buckets;

  ZKS_INLINE uint32_t full() const { return size <= cap ? 0 : (size - 1) / cap; }
  ZKS_INLINE uint32_t last_length() const { return size - full() * cap; }
  // An empty bucket needs a piece only to be set to infinity.
  ZKS_INLINE bool has_last() const { return size > 0 || buckets == Buckets::kEmpty; }
  ZKS_INLINE uint32_t slots() const { return full() == 0 ? 0 : (full() + 2) & ~1U; }

  // Piece number full() is the last. `first_sum` is where the bucket's slots are among the sums.
  ZKS_INLINE Piece piece(uint32_t index, uint32_t first_sum) const {
    return {start + index * cap, lesser(size - index * cap, cap), size <= cap ? bucket : first_sum + index,
            index == 0 && buckets == Buckets::kCarried ? bucket : kNoSeed};
  }

  ZKS_INLINE Merge merge(uint32_t first_slot) const { return {bucket, first_slot, full() + 1, 0}; }
};

}  // namespace zks
