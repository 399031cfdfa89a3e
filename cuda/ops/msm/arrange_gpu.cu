// A most-significant-digit radix sort in two passes, then a counting sort of the pieces by length.
//
// Each pass scatters by sizes that are counted before it: the bins' in Recode, and the buckets' here. Its tiles have a
// fixed size whatever those are, so skewed scalars cost no more than uniform ones. Order within a bucket does not
// matter and zero digits are dropped, which lets this move about a third of the bytes of a general radix sort.
//
//   digits, by window and scalar     --first pass-->     entries by bin     --second pass-->     entries by bucket
//   sign | bin | bucket in the bin                       sign | point                            sign | point
//   (the position names the point)                       and the bucket in the bin, beside it
//
// In either pass a block counts its tile's entries by class, reserves a run of the output for each class with one
// atomic addition, orders the tile in shared memory, and writes each class as one run.
#include <cub/block/block_scan.cuh>

#include "driver/executor.cuh"
#include "ops/msm/arrange.hpp"

namespace zks {
namespace {

constexpr uint32_t kThreads = 512;
constexpr uint32_t kMaxClasses = 1 << kMaxSortBits;
constexpr uint32_t kClassesPerThread = kMaxClasses / kThreads;
constexpr uint32_t kRankShift = 16;
constexpr uint32_t kLengths = Cutting::kMaxLength + 1;

using BlockScan = cub::BlockScan<uint32_t, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;

// An entry on its way through shared memory, in six bytes.
struct Staged {
  uint32_t word;
  uint16_t half;
};

// A tile of one segment's digits. Its classes are the bins of that window.
template <uint32_t kTile>
class DigitTile {
 public:
  static constexpr uint32_t kSize = kTile;
  static constexpr bool kKeysHoldRanks = false;

  __device__ explicit DigitTile(const Arrangement& job) : job_(job) {
    const uint32_t tiles = (job.length + kTile - 1) / kTile;
    const uint32_t segment = blockIdx.x / tiles;
    const uint32_t offset = blockIdx.x % tiles * kTile;
    const uint32_t set = segment / job.windows.rows % job.windows.sets;
    size = lesser(job.length - offset, uint32_t{kTile});
    classes = 1U << (job.windows.bits(set) - 1 - job.fine_bits);
    first_bucket_ = job.windows.first_bucket(segment / job.windows.rows / job.windows.sets, set);
    first_point_ = job.first_point(segment) + offset;
    digits_ = job.entries + segment * job.length + offset;
  }

  __device__ uint32_t* cursors() const { return SortCounters(job_).bin_cursors + (first_bucket_ >> job_.fine_bits); }
  __device__ uint32_t key(uint32_t i) const { return digits_[i]; }
  __device__ uint32_t class_of(uint32_t key) const { return ((key & ~kNegative) - first_bucket_) >> job_.fine_bits; }

  __device__ Staged stage(uint32_t key, uint32_t i) const { return {key, static_cast<uint16_t>(i)}; }
  __device__ uint32_t class_of(Staged item) const { return class_of(item.word); }

  __device__ void emit(uint32_t position, Staged item) const {
    job_.binned_entries[position] = (first_point_ + item.half) | (item.word & kNegative);
    job_.binned_buckets[position] = item.word & ((1U << job_.fine_bits) - 1);
  }

  uint32_t size;
  uint32_t classes;

 private:
  const Arrangement& job_;
  uint32_t first_bucket_;
  uint32_t first_point_;
  const uint32_t* digits_;
};

// A tile of one bin's entries. Its classes are the buckets of that bin. Blocks past the last tile get an empty one.
template <uint32_t kTile>
class BinTile {
 public:
  static constexpr uint32_t kSize = kTile;
  // A key is short, so it has room for its place in its class. That saves a second atomic addition.
  static constexpr bool kKeysHoldRanks = true;

  __device__ explicit BinTile(const Arrangement& job) : job_(job) {
    const SortCounters counters(job);
    // The last bin whose first tile is at or before this one; the block narrows the range kThreads-fold in each step.
    uint32_t bin = 0;
    for (uint32_t range = job.bins() + 1; range > 1;) {
      range = (range + kThreads - 1) / kThreads;
      const uint32_t probe = bin + threadIdx.x * range;
      bin += (__syncthreads_count(probe <= job.bins() && counters.bin_first_tiles[probe] <= blockIdx.x) - 1) * range;
    }
    begin_ = counters.bin_starts[bin] + (blockIdx.x - counters.bin_first_tiles[bin]) * kTile;
    size = bin < job.bins() ? lesser(counters.bin_starts[bin + 1] - begin_, uint32_t{kTile}) : 0;
    classes = 1U << job.fine_bits;
    first_bucket_ = bin << job.fine_bits;
  }

  __device__ uint32_t* counts() const { return SortCounters(job_).bucket_sizes + first_bucket_; }
  __device__ uint32_t* cursors() const { return SortCounters(job_).bucket_cursors + first_bucket_; }
  __device__ uint32_t key(uint32_t i) const { return job_.binned_buckets[begin_ + i]; }
  __device__ uint32_t class_of(uint32_t key) const { return key; }

  __device__ Staged stage(uint32_t key, uint32_t i) const {
    return {job_.binned_entries[begin_ + i], static_cast<uint16_t>(key)};
  }

  __device__ uint32_t class_of(Staged item) const { return item.half; }
  __device__ void emit(uint32_t position, Staged item) const { job_.entries[position] = item.word; }

  uint32_t size;
  uint32_t classes;

 private:
  const Arrangement& job_;
  uint32_t first_bucket_;
  uint32_t begin_;
};

__device__ void clear(uint32_t* histogram, uint32_t classes) {
  for (uint32_t i = threadIdx.x; i < classes; i += blockDim.x) histogram[i] = 0;
  __syncthreads();
}

__device__ void flush(const uint32_t* histogram, uint32_t classes, uint32_t* counts) {
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < classes; i += blockDim.x) {
    if (histogram[i] != 0) atomicAdd(counts + i, histogram[i]);
  }
}

// Reads the thread's keys, and counts the whole tile's by class.
template <bool kKeepsRanks, class Tile, uint32_t kPerThread>
__device__ void count_tile(const Tile& tile, uint32_t (&keys)[kPerThread], uint32_t* histogram) {
#pragma unroll
  for (uint32_t k = 0; k < kPerThread; ++k) {
    keys[k] = k * kThreads + threadIdx.x < tile.size ? tile.key(k * kThreads + threadIdx.x) : kZeroDigit;
  }
  clear(histogram, tile.classes);
#pragma unroll
  for (uint32_t& key : keys) {
    if (key == kZeroDigit) continue;
    const uint32_t rank = atomicAdd(&histogram[tile.class_of(key)], 1);
    if (kKeepsRanks) key |= rank << kRankShift;
  }
}

template <uint32_t kTile>
__global__ void __launch_bounds__(kThreads) count_buckets(const __grid_constant__ Arrangement job) {
  __shared__ uint32_t histogram[kMaxClasses];
  await_previous_kernel();
  const BinTile<kTile> tile(job);
  if (tile.size == 0) return;
  uint32_t keys[kTile / kThreads];
  count_tile<false>(tile, keys, histogram);
  flush(histogram, tile.classes, tile.counts());
}

template <uint32_t kTile>
struct ScatterMemory {
  // For each class its size, then its cursor in the tile, then the distance from there to its place in the output.
  uint32_t by_class[kMaxClasses];
  uint32_t words[kTile];
  uint16_t halves[kTile];
  BlockScan::TempStorage scan;
};

// A multiprocessor of sm_75 holds only 1024 threads.
#if __CUDA_ARCH__ == 750
constexpr uint32_t kSmallTileBlocks = 2;
#else
constexpr uint32_t kSmallTileBlocks = 3;
#endif

// Orders the tile by class in shared memory, so that each class leaves as one run.
template <class Tile>
__global__ void __launch_bounds__(kThreads, Tile::kSize == kLargeSortTile ? 2 : kSmallTileBlocks)
    scatter_classes(const __grid_constant__ Arrangement job) {
  constexpr uint32_t kPerThread = Tile::kSize / kThreads;
  extern __shared__ uint4 shared[];
  auto& memory = *reinterpret_cast<ScatterMemory<Tile::kSize>*>(shared);
  await_previous_kernel();
  const Tile tile(job);
  if (tile.size == 0) return;
  uint32_t keys[kPerThread];
  count_tile<Tile::kKeysHoldRanks>(tile, keys, memory.by_class);
  __syncthreads();

  uint32_t sizes[kClassesPerThread];
  uint32_t starts[kClassesPerThread];
  uint32_t total = 0;
#pragma unroll
  for (uint32_t k = 0; k < kClassesPerThread; ++k) {
    const uint32_t own = k * kThreads + threadIdx.x;
    sizes[k] = own < tile.classes ? memory.by_class[own] : 0;
  }
  // The classes may come in any order, so each thread's are simply put together.
  BlockScan(memory.scan).ExclusiveSum(sizes, starts, total);
  uint32_t distances[kClassesPerThread] = {};
#pragma unroll
  for (uint32_t k = 0; k < kClassesPerThread; ++k) {
    if (sizes[k] == 0) continue;
    memory.by_class[k * kThreads + threadIdx.x] = starts[k];
    distances[k] = atomicAdd(tile.cursors() + k * kThreads + threadIdx.x, sizes[k]) - starts[k];
  }
  __syncthreads();

  // Several loads are in flight before the first is needed.
  constexpr uint32_t kAtOnce = lesser(kPerThread, 8U);
  static_assert(kPerThread % kAtOnce == 0);
#pragma unroll
  for (uint32_t first = 0; first < kPerThread; first += kAtOnce) {
    Staged items[kAtOnce];
#pragma unroll
    for (uint32_t k = 0; k < kAtOnce; ++k) {
      if (keys[first + k] != kZeroDigit) items[k] = tile.stage(keys[first + k], (first + k) * kThreads + threadIdx.x);
    }
#pragma unroll
    for (uint32_t k = 0; k < kAtOnce; ++k) {
      if (keys[first + k] == kZeroDigit) continue;
      uint32_t& cursor = memory.by_class[tile.class_of(items[k])];
      const uint32_t place = Tile::kKeysHoldRanks ? cursor + (keys[first + k] >> kRankShift) : atomicAdd(&cursor, 1);
      memory.words[place] = items[k].word;
      memory.halves[place] = items[k].half;
    }
  }
  __syncthreads();
#pragma unroll
  for (uint32_t k = 0; k < kClassesPerThread; ++k) memory.by_class[k * kThreads + threadIdx.x] = distances[k];
  __syncthreads();
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < total; i += kThreads) {
    const Staged item{memory.words[i], memory.halves[i]};
    tile.emit(memory.by_class[tile.class_of(item)] + i, item);
  }
}

// One block gives every bin its first entry and its first tile.
__global__ void __launch_bounds__(1024) place_bins(const __grid_constant__ Arrangement job) {
  constexpr uint32_t kItems = 8;
  using Scan = cub::BlockScan<uint64_t, 1024, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  await_previous_kernel();
  const SortCounters counters(job);
  uint64_t before = 0;
  for (uint32_t base = 0; base <= job.bins(); base += 1024 * kItems) {
    const uint32_t first = base + threadIdx.x * kItems;
    // Tiles in the upper half, entries in the lower.
    uint64_t both[kItems];
#pragma unroll
    for (uint32_t k = 0; k < kItems; ++k) {
      const uint32_t size = first + k < job.bins() ? counters.bin_sizes[first + k] : 0;
      both[k] = uint64_t{(size + job.tile - 1) / job.tile} << 32 | size;
    }
    uint64_t total = 0;
    Scan(scan_storage).ExclusiveSum(both, both, total);
#pragma unroll
    for (uint32_t k = 0; k < kItems; ++k) {
      if (first + k > job.bins()) break;
      const auto start = static_cast<uint32_t>(before + both[k]);
      counters.bin_starts[first + k] = start;
      counters.bin_first_tiles[first + k] = static_cast<uint32_t>((before + both[k]) >> 32);
      (first + k < job.bins() ? counters.bin_cursors[first + k] : job.totals->entries) = start;
    }
    before += total;
    __syncthreads();
  }
}

// A block takes kMaxClasses buckets, which are whole bins. It gives each its first entry, and counts their pieces by
// length.
__global__ void __launch_bounds__(kThreads) place_buckets(const __grid_constant__ Arrangement job) {
  __shared__ BlockScan::TempStorage scan_storage;
  __shared__ uint32_t histogram[kLengths];
  await_previous_kernel();
  const SortCounters counters(job);
  const uint32_t first = blockIdx.x * kMaxClasses + threadIdx.x * kClassesPerThread;
  const uint32_t cap = job.cutting.cap(job.totals->entries);
  const uint32_t block_start = counters.bin_starts[blockIdx.x * kMaxClasses >> job.fine_bits];
  uint32_t sizes[kClassesPerThread];
  uint32_t starts[kClassesPerThread];
#pragma unroll
  for (uint32_t k = 0; k < kClassesPerThread; ++k) {
    sizes[k] = first + k < job.cutting.bucket_count ? counters.bucket_sizes[first + k] : 0;
  }
  clear(histogram, kLengths);
  BlockScan(scan_storage).ExclusiveSum(sizes, starts);
#pragma unroll
  for (uint32_t k = 0; k < kClassesPerThread; ++k) {
    if (first + k >= job.cutting.bucket_count) break;
    counters.bucket_cursors[first + k] = block_start + starts[k];
    const BucketCut cut{first + k, 0, sizes[k], cap, job.cutting.buckets};
    if (cut.has_last()) atomicAdd(&histogram[cut.last_length()], 1);
    if (cut.full() > 0) atomicAdd(&histogram[cap], cut.full());
  }
  flush(histogram, kLengths, counters.length_counts);
}

// Some of the full pieces of a cut bucket, and their merges. One bucket may hold every entry, so a thread writes only a
// short bucket's itself, and lists these stretches for warps of a later kernel.
struct Stretch {
  static constexpr uint32_t kMaxOwn = 16;
  static constexpr uint32_t kLength = 256;

  BucketCut cut;
  uint32_t first_piece;
  uint32_t first_slot;
  uint32_t begin;

  __device__ void write(const Arrangement& job, uint32_t offset, uint32_t step) const {
    const uint32_t end = lesser(begin + kLength, cut.full());
    const uint32_t pairs = cut.slots() / 2;
    const Merge merge = cut.merge(first_slot);
    for (uint32_t i = begin + offset; i < end; i += step) {
      store(job.pieces + first_piece + i, cut.piece(i, job.cutting.bucket_count + first_slot));
      if (i < pairs) store(job.merges + first_slot / 2 + i, merge);
    }
  }
};

// In memory that the sort has finished with, which has four bytes for every entry.
__device__ Stretch* stretches_of(const Arrangement& job) {
  static_assert(2 * sizeof(Stretch) <= Stretch::kMaxOwn * Cutting::kMinLength * sizeof(uint32_t));
  return reinterpret_cast<Stretch*>(job.binned_entries.get());
}

__global__ void __launch_bounds__(kThreads) write_stretches(const __grid_constant__ Arrangement job) {
  await_previous_kernel();
  for (uint32_t i = (blockIdx.x * kThreads + threadIdx.x) / 32; i < job.totals->stretches;
       i += gridDim.x * kThreads / 32)
    Stretch(stretches_of(job)[i]).write(job, threadIdx.x % 32, 32);
}

// A thread takes one bucket and writes its pieces, longest first in the whole list: the lanes of a warp then have equal
// work, and the device ends on the shortest pieces.
__global__ void __launch_bounds__(kLengths) cut_buckets(const __grid_constant__ Arrangement job) {
  using Scan = cub::BlockScan<uint32_t, kLengths, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ uint32_t histogram[kLengths];
  await_previous_kernel();
  const SortCounters counters(job);
  const uint32_t bucket = blockIdx.x * kLengths + threadIdx.x;
  const bool exists = bucket < job.cutting.bucket_count;
  const uint32_t size = exists ? counters.bucket_sizes[bucket] : 0;
  // The scatter has moved each cursor to its bucket's end.
  const BucketCut cut{bucket, exists ? counters.bucket_cursors[bucket] - size : 0, size,
                      job.cutting.cap(job.totals->entries), job.cutting.buckets};
  const bool has_last = exists && cut.has_last();

  clear(histogram, kLengths);
  const uint32_t last_rank = has_last ? atomicAdd(&histogram[cut.last_length()], 1) : 0;
  const uint32_t full_rank = cut.full() > 0 ? atomicAdd(&histogram[cut.cap], cut.full()) : 0;
  const uint32_t first_slot = cut.full() > 0 ? atomicAdd(&job.totals->slots, cut.slots()) : 0;
  const uint32_t length = kLengths - 1 - threadIdx.x;
  uint32_t longer = 0;
  uint32_t pieces = 0;
  Scan(scan_storage).ExclusiveSum(counters.length_counts[length], longer, pieces);
  if (bucket == 0) job.totals->pieces = pieces;
  __syncthreads();
  if (histogram[length] != 0)
    histogram[length] = longer + atomicAdd(counters.length_cursors + length, histogram[length]);
  __syncthreads();

  const uint32_t first_sum = job.cutting.bucket_count + first_slot;
  if (has_last) store(job.pieces + histogram[cut.last_length()] + last_rank, cut.piece(cut.full(), first_sum));
  Stretch stretch{cut, histogram[cut.cap] + full_rank, first_slot, 0};
  if (cut.full() <= Stretch::kMaxOwn) return stretch.write(job, 0, 1);
  const uint32_t full = cut.full();
  Stretch* listed = stretches_of(job) + atomicAdd(&job.totals->stretches, (full - 1) / Stretch::kLength + 1);
  for (; stretch.begin < full; stretch.begin += Stretch::kLength) *listed++ = stretch;
}

template <uint32_t kTile>
void sort_entries(Launch launch, const Arrangement& job) {
  constexpr uint32_t kShared = sizeof(ScatterMemory<kTile>);
  static_assert(kShared + 1024 <= sort_tile_bytes(kTile));
  const uint64_t digit_tiles = job.segments() * ceil_div(job.length, kTile);
  const uint64_t bin_tiles = uint64_t{job.segments()} * job.length / kTile + job.bins();
  run_kernel(launch, {1, 1024}, place_bins, job);
  run_kernel(launch, {digit_tiles, kThreads, 1, kShared}, scatter_classes<DigitTile<kTile>>, job);
  run_kernel(launch, {bin_tiles, kThreads}, count_buckets<kTile>, job);
  run_kernel(launch, {ceil_div(job.cutting.bucket_count, kMaxClasses), kThreads}, place_buckets, job);
  run_kernel(launch, {bin_tiles, kThreads, 1, kShared}, scatter_classes<BinTile<kTile>>, job);
}

}  // namespace

void arrange_on_gpu(Launch launch, const Arrangement& arrangement) {
  if (arrangement.tile == kLargeSortTile) sort_entries<kLargeSortTile>(launch, arrangement);
  if (arrangement.tile == kSmallSortTile) sort_entries<kSmallSortTile>(launch, arrangement);
  if (arrangement.tile == kTinySortTile) sort_entries<kTinySortTile>(launch, arrangement);
  run_kernel(launch, {ceil_div(arrangement.cutting.bucket_count, kLengths), kLengths}, cut_buckets, arrangement);
  const uint64_t max_pieces = lesser<uint64_t>(
      uint64_t{arrangement.segments()} * arrangement.length / Cutting::kMinLength, arrangement.cutting.wanted_pieces);
  run_kernel(launch, {ceil_div(max_pieces, kThreads), kThreads}, write_stretches, arrangement);
}

}  // namespace zks
