// From digits to pieces: sorts a chunk's entries by bucket, and cuts the buckets into pieces, longest first. The same
// for every curve.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "ops/msm/pieces.hpp"
#include "ops/msm/windows.hpp"

namespace zks {

// The GPU sorts in two passes: into bins of 2^fine_bits buckets, then within each bin.
inline constexpr uint32_t kMaxSortBits = 11;
// A block of Recode counts the zeros and all the bins of an MSM, in the 48 KiB of shared memory that any GPU grants.
inline constexpr uint32_t kMaxBinsPerMsm = (48 << 10) / sizeof(uint32_t) - 1;
// A larger tile writes longer runs, and takes more shared memory.
inline constexpr uint32_t kTinySortTile = 3584;
inline constexpr uint32_t kSmallSortTile = 8192;
inline constexpr uint32_t kLargeSortTile = 16384;

// A block's shared memory: six bytes for each entry, a counter for each class, and the 1 KiB that the system takes.
constexpr size_t sort_tile_bytes(uint32_t tile) { return 6 * size_t{tile} + (4 << kMaxSortBits) + 256 + 1024; }

struct Arrangement {
  Windows windows;
  Cutting cutting;
  uint32_t msms;
  uint32_t length;
  uint32_t tile;
  uint32_t fine_bits;
  // Scalar i of an MSM meets point msm * msm_stride + row * row_stride + i.
  uint32_t msm_stride;
  uint32_t row_stride;

  // Comes as digits by MSM, set, row and scalar, and is left as entries by bucket.
  WriteView<uint32_t> entries;
  WriteView<Piece> pieces;
  WriteView<Merge> merges;
  WriteView<Totals> totals;

  // Scratch. The counters are `counter_words` long and start with the totals.
  WriteView<uint32_t> binned_entries;
  WriteView<uint16_t> binned_buckets;
  WriteView<uint32_t> counters;

  ZKS_INLINE uint32_t segments() const { return msms * windows.sets * windows.rows; }
  ZKS_INLINE uint32_t bins() const { return cutting.bucket_count >> fine_bits; }
  ZKS_INLINE uint32_t bins_per_msm() const { return windows.units() << (windows.log_unit() - fine_bits); }

  // A segment is the `length` digits of one window of one MSM.
  ZKS_INLINE uint32_t first_point(uint32_t segment) const {
    return segment / (windows.sets * windows.rows) * msm_stride + segment % windows.rows * row_stride;
  }

  static constexpr size_t kTotalsWords = 4;

  // Up to SortCounters::bucket_cursors.
  static size_t zeroed_words(size_t buckets, uint32_t fine_bits) {
    return kTotalsWords + 2 * size_t{Cutting::kMaxLength + 1} + (buckets >> fine_bits) + buckets;
  }

  static size_t counter_words(size_t buckets, uint32_t fine_bits) {
    return zeroed_words(buckets, fine_bits) + buckets + 3 * ((buckets >> fine_bits) + 1);
  }
};

// Arrangement::counters. They start as zero up to `bucket_cursors`, and then Recode counts the sizes of the bins.
struct SortCounters {
  uint32_t* length_counts;
  uint32_t* length_cursors;
  uint32_t* bin_sizes;
  uint32_t* bucket_sizes;
  uint32_t* bucket_cursors;
  uint32_t* bin_cursors;
  // These two have one more value, the total.
  uint32_t* bin_starts;
  uint32_t* bin_first_tiles;

  ZKS_INLINE explicit SortCounters(const Arrangement& job)
      : length_counts(job.counters + Arrangement::kTotalsWords),
        length_cursors(length_counts + Cutting::kMaxLength + 1),
        bin_sizes(length_cursors + Cutting::kMaxLength + 1),
        bucket_sizes(bin_sizes + job.bins()),
        bucket_cursors(bucket_sizes + job.cutting.bucket_count),
        bin_cursors(bucket_cursors + job.cutting.bucket_count),
        bin_starts(bin_cursors + job.bins()),
        bin_first_tiles(bin_starts + job.bins() + 1) {}
};

void arrange_on_gpu(Launch launch, const Arrangement& arrangement);
void arrange_on_cpu(const Arrangement& arrangement);

inline void arrange(Launch launch, const Arrangement& arrangement) {
  if constexpr (kHasCuda) {
    if (launch.backend == Backend::kCuda) return arrange_on_gpu(launch, arrangement);
  }
  arrange_on_cpu(arrangement);
}

}  // namespace zks
