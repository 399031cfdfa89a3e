// A counting sort for each bucket set.
#include <algorithm>

#include "ops/msm/arrange.hpp"

namespace zks {
namespace {

// Leaves each bucket's size and end. The entries of a set start where its digits did.
void sort_set(const Arrangement& job, uint32_t index, uint32_t* sizes, uint32_t* ends) {
  const Windows& windows = job.windows;
  const uint32_t set = index % windows.sets;
  const uint32_t first = windows.first_bucket(index / windows.sets, set);
  const uint32_t count = 1U << (windows.bits(set) - 1);
  const uint32_t begin = index * windows.rows * job.length;
  uint32_t* digits = job.binned_entries + begin;
  std::copy_n(job.entries + begin, windows.rows * job.length, digits);

  std::fill_n(sizes + first, count, 0);
  for (uint32_t i = 0; i < windows.rows * job.length; ++i) {
    if (digits[i] != kZeroDigit) ++sizes[digits[i] & ~kNegative];
  }
  for (uint32_t bucket = first, next = begin; bucket < first + count; next += sizes[bucket++]) ends[bucket] = next;
  for (uint32_t row = 0; row < windows.rows; ++row, digits += job.length) {
    const uint32_t first_point = job.first_point(index * windows.rows + row);
    for (uint32_t i = 0; i < job.length; ++i) {
      if (digits[i] != kZeroDigit)
        job.entries[ends[digits[i] & ~kNegative]++] = (first_point + i) | (digits[i] & kNegative);
    }
  }
}

}  // namespace

void arrange_on_cpu(const Arrangement& arrangement) {
  const uint32_t buckets = arrangement.cutting.bucket_count;
  uint32_t* sizes = arrangement.counters + Arrangement::kTotalsWords;
  uint32_t* ends = sizes + buckets;
  parallel_ranges(size_t{arrangement.msms} * arrangement.windows.sets,
                  arrangement.length * arrangement.windows.rows / 4, [&](size_t begin, size_t end) {
                    for (size_t set = begin; set < end; ++set) sort_set(arrangement, set, sizes, ends);
                  });

  Totals totals{};
  for (uint32_t bucket = 0; bucket < buckets; ++bucket) totals.entries += sizes[bucket];
  const uint32_t cap = arrangement.cutting.cap(totals.entries);
  for (uint32_t bucket = 0; bucket < buckets; ++bucket) {
    const BucketCut cut{bucket, ends[bucket] - sizes[bucket], sizes[bucket], cap, arrangement.cutting.buckets};
    if (!cut.has_last()) continue;
    for (uint32_t i = 0; i <= cut.full(); ++i)
      arrangement.pieces[totals.pieces++] = cut.piece(i, buckets + totals.slots);
    std::fill_n(arrangement.merges + totals.slots / 2, cut.slots() / 2, cut.merge(totals.slots));
    totals.slots += cut.slots();
  }
  std::sort(arrangement.pieces.get(), arrangement.pieces + totals.pieces,
            [](const Piece& a, const Piece& b) { return a.length > b.length; });
  *arrangement.totals = totals;
}

}  // namespace zks
