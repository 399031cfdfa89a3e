#include "ops/msm/plan.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/memory/allocation.hpp"

namespace zks {
namespace {

// The two passes of the sort cover the bucket index of the widest window.
constexpr uint32_t kMaxWindowBits = 2 * kMaxSortBits + 1;
constexpr uint32_t kMinWindowBits = 2;
constexpr uint32_t kMaxRows = 64;
// Indexes of entries, buckets and points have 31 bits.
constexpr size_t kMaxEntries = (size_t{1} << 31) - 2 * size_t{kLargeSortTile};
constexpr size_t kMaxBuckets = size_t{1} << 28;
// One block places the bins, and every segment takes a block of the sort.
constexpr size_t kMaxMsmsPerLaunch = 2048;
constexpr size_t kMinChunk = 1024;
// Below this many digits a window, the sort's runs are long enough in small tiles.
constexpr size_t kMinLargeSort = 1 << 21;
constexpr uint32_t kAmpleFineBits = 9;

// Costs, in additions of one entry. Folding a bucket takes two larger additions, but its first entry is free.
constexpr double kBucketCost = 2.3;
// On Hopper the entries of a long MSM are cheaper, the more so in groups. It is also often of a witness, which has far
// fewer entries than the plan expects: leaning to narrow windows costs uniform scalars up to 3%, and saves those 12%.
constexpr double kHopperBucketCost = 4;
constexpr double kGroupedBucketCost = 6;
constexpr size_t kMinLongMsm = 1 << 20;
// A later chunk reads and writes every bucket again.
constexpr double kRevisitCost = 0.5;
// The launches of one chunk.
constexpr double kChunkCost = 2e4;

// The first chunk's transfer is not hidden, and every further chunk revisits the buckets.
constexpr size_t kPipelineChunks = 6;
constexpr size_t kMinPipelineChunk = 1 << 19;

// A host core joins an MSM's windows several times sooner than a quad of GPU threads, but the GPU joins thousands at
// once.
constexpr size_t kMaxHostJoins = 32;

// Fewer bytes of results than this are not worth the slow allocation of pinned memory.
constexpr size_t kMinResultsOnHost = 64 << 10;

// About the threads that an SM holds. More would end more evenly, but cost more merges.
constexpr uint32_t kPiecesPerMultiprocessor = 512;
constexpr uint32_t kPiecesPerCore = 64;

// Quads take more instructions for an addition, so they pay only while single threads would leave the device idle.
constexpr uint32_t kQuadsPerMultiprocessor = 128;

// Affine additions pay when a thread has enough entries to share its inversions, in pieces long enough to pair.
constexpr uint32_t kMinAffineEntries = 200;
constexpr uint32_t kMinAffineBucket = 8;

// So many groups of a thread share their inversions. With fewer those cost too much, and with more the cache misses.
constexpr uint32_t kMinGroupBatch = 16;
constexpr uint32_t kMaxGroupBatch = 64;

double bucket_cost_for(const MsmShape& shape, MsmMachine machine) {
  if (machine.kernels != KernelSet::kHopper || shape.length < kMinLongMsm) return kBucketCost;
  return gains_from_groups(shape.point_bytes) ? kGroupedBucketCost : kHopperBucketCost;
}

double cost_of(const Windows& windows, size_t length, size_t chunks, double bucket_cost) {
  const auto buckets = static_cast<double>(size_t{windows.units()} << windows.log_unit());
  return static_cast<double>(length) * windows.rows * windows.sets +
         buckets * (bucket_cost + kRevisitCost * static_cast<double>(chunks - 1));
}

// From few wide windows to many narrow ones.
template <class Visit>
void for_each_windows(uint32_t rows, uint32_t row_bits, Visit visit) {
  for (auto sets = static_cast<uint32_t>(ceil_div(row_bits, kMaxWindowBits)); sets * kMinWindowBits <= row_bits;
       ++sets) {
    visit(Windows::cut(rows, row_bits, sets));
  }
}

// A block alone on its multiprocessor leaves it idle at every barrier, so two tiles must fit. A multiprocessor has
// about as much shared memory as one block may take.
uint32_t choose_sort_tile(MsmMachine machine, size_t digits) {
  const auto two_fit = [&](uint32_t tile) { return 2 * sort_tile_bytes(tile) <= machine.shared_memory_per_block; };
  if (digits >= kMinLargeSort && two_fit(kLargeSortTile)) return kLargeSortTile;
  return two_fit(kSmallSortTile) ? kSmallSortTile : kTinySortTile;
}

// Bins of about one tile keep the blocks of the second pass full, and passes of like width keep their runs long. The
// first writes two arrays, so it gives a bit to the second while that one's runs are long enough.
uint32_t choose_fine_bits(const Windows& windows, size_t chunk, uint32_t tile) {
  const uint32_t bucket_bits = windows.bits(0) - 1;
  const uint32_t half = bucket_bits / 2;
  const uint32_t most_coarse = half > 0 && bucket_bits - half < kAmpleFineBits ? half - 1 : half;
  const uint32_t coarse = std::min(ceil_log2(ceil_div(chunk * windows.rows, tile)), most_coarse);
  return std::min({bucket_bits - coarse, kMaxSortBits, windows.log_unit()});
}

uint32_t choose_affine_threads(size_t point_bytes, MsmMachine machine, size_t entries, size_t buckets) {
  // On a GPU the extra passes over memory cost G1 more than the products save; G2 has three times the products.
  if (machine.backend == Backend::kCuda && point_bytes < 128) return 0;
  const uint32_t threads = machine.backend == Backend::kCuda
                               ? machine.multiprocessors * adding_blocks(point_bytes) * kAddingThreads
                               : round_up(8 * uint64_t{machine.multiprocessors}, 32);
  return entries >= size_t{kMinAffineEntries} * threads && entries >= kMinAffineBucket * buckets ? threads : 0;
}

// The largest batches and waves that fit in `room`.
GroupPlan choose_groups(size_t point_bytes, MsmMachine machine, size_t entries, size_t buckets, size_t room) {
  if (!gains_from_groups(point_bytes) || entries < 2 * kGroupEntries * buckets) return {};
  GroupPlan plan{.threads = machine.multiprocessors * hopper_blocks(point_bytes) * kAddingThreads};
  const size_t max_groups = entries / kGroupEntries;
  plan.min_groups = plan.threads * kMinGroupBatch;
  for (plan.batch = lesser<size_t>(ceil_div(max_groups, plan.threads), kMaxGroupBatch); plan.batch >= kMinGroupBatch;
       --plan.batch) {
    plan.wave_groups = lesser<size_t>(plan.threads * plan.batch, max_groups);
    if (plan.bytes(point_bytes) > room) continue;
    plan.wave_groups = lesser(plan.wave_groups + (room - plan.bytes(point_bytes)) / point_bytes, max_groups);
    plan.waves = ceil_div(max_groups, plan.wave_groups);
    plan.wave_groups = ceil_div(max_groups, plan.waves);
    return plan;
  }
  return {};
}

void lay_out_scratch(MsmPlan& plan, size_t point_bytes, size_t entries, size_t buckets) {
  const size_t affine_bytes =
      size_t{plan.affine_threads} * BatchedAffine::kSlots * point_bytes + plan.groups.bytes(point_bytes);
  const size_t binned_bytes = entries * sizeof(uint32_t);
  const size_t sum_bytes = 2 * point_bytes;
  size_t end = 0;
  const auto take = [&](size_t bytes) { return std::exchange(end, end + round_up(bytes, kAllocationAlignment)); };
  plan.scratch = {
      .sums = take((buckets + plan.max_slots) * sum_bytes),
      .entries = take(entries * sizeof(uint32_t)),
      .binned_entries = take(binned_bytes),
      .binned_buckets = take(std::max(entries * sizeof(uint16_t), affine_bytes - std::min(affine_bytes, binned_bytes))),
      .counters = take(Arrangement::counter_words(buckets, plan.fine_bits) * sizeof(uint32_t)),
      .group_index = take(plan.kernels == KernelSet::kHopper ? sizeof(GroupIndex) : 0),
      .pieces = take((buckets + plan.max_slots) * sizeof(Piece)),
      .merges = take(plan.max_slots / 2 * sizeof(Merge)),
      .unit_sums = take(plan.joins_on_device ? plan.msms_per_launch * plan.windows.units() * sum_bytes : 0),
      .end = end};
}

MsmPlan lay_out(const MsmShape& shape, MsmMachine machine, const Windows& windows, size_t chunk, size_t msms,
                size_t budget) {
  MsmPlan plan{};
  plan.windows = windows;
  plan.chunk = chunk;
  plan.msms_per_launch = msms;
  plan.sort_tile = choose_sort_tile(machine, chunk * windows.rows);
  plan.fine_bits = choose_fine_bits(windows, chunk, plan.sort_tile);
  plan.wanted_pieces =
      machine.multiprocessors * (machine.backend == Backend::kCuda ? kPiecesPerMultiprocessor : kPiecesPerCore);
  const size_t entries = chunk * msms * windows.rows * windows.sets;
  const size_t buckets = plan.buckets(msms);
  plan.max_slots = Cutting{plan.wanted_pieces, 0, Buckets::kEmpty}.max_slots(entries);
  plan.max_quads = size_t{machine.multiprocessors} * kQuadsPerMultiprocessor;
  plan.joins_on_device = shape.msms > kMaxHostJoins;
  plan.kernels = machine.kernels;
  if (plan.kernels != KernelSet::kHopper)
    plan.affine_threads = choose_affine_threads(shape.point_bytes, machine, entries, buckets);
  lay_out_scratch(plan, shape.point_bytes, entries, buckets);
  plan.buffers = chunk < shape.length || msms < shape.msms ? 2 : 1;
  plan.scalar_buffer_bytes = shape.copies_scalars ? chunk * msms * shape.width.bytes : 0;
  plan.point_buffer_bytes = shape.copies_points ? chunk * (shape.own_bases ? msms : 1) * shape.point_bytes : 0;
  plan.result_bytes = shape.msms * (plan.joins_on_device ? 1 : windows.units()) * 2 * shape.point_bytes;
  plan.excess_bytes = shape.width.may_exceed_bound() ? sizeof(uint32_t) : 0;
  plan.results_on_host = plan.result_bytes > std::max(budget / 4, kMinResultsOnHost);
  if (plan.kernels != KernelSet::kHopper || plan.total_bytes() > budget) return plan;
  // Groups are a luxury, so they get only what is left, and what the sort has finished with.
  const size_t binned_bytes = entries * (sizeof(uint32_t) + sizeof(uint16_t));
  const size_t room = std::min(budget - plan.total_bytes(), SIZE_MAX / 2) + binned_bytes;
  plan.groups =
      choose_groups(shape.point_bytes, machine, entries, buckets, room - std::min(room, kAllocationAlignment));
  lay_out_scratch(plan, shape.point_bytes, entries, buckets);
  return plan;
}

// Splits a batch into several launches first, and the points into chunks only if one MSM is still too large.
std::optional<MsmPlan> fit(const MsmShape& shape, MsmMachine machine, const Windows& windows, size_t budget) {
  const size_t total = shape.length * shape.msms;
  size_t parts = shape.crosses_link ? std::clamp<size_t>(total / kMinPipelineChunk, 1, kPipelineChunks) : 1;
  parts = std::max(parts, ceil_div(shape.msms, kMaxMsmsPerLaunch));
  for (;; parts += ceil_div(parts, 4)) {
    const size_t msms = ceil_div(shape.msms, parts);
    const size_t chunk = ceil_div(shape.length, msms == 1 ? ceil_div(parts, shape.msms) : 1);
    const MsmPlan plan = lay_out(shape, machine, windows, chunk, msms, budget);
    if (chunk * msms * windows.rows * windows.sets <= kMaxEntries && plan.buckets(msms) <= kMaxBuckets &&
        plan.buckets(1) >> plan.fine_bits <= kMaxBinsPerMsm && plan.total_bytes() <= budget) {
      return plan;
    }
    if (msms == 1 && chunk <= kMinChunk) return std::nullopt;
  }
}

}  // namespace

MsmPlan plan_msm(const MsmShape& shape, MsmMachine machine, size_t budget) {
  const double bucket_cost = bucket_cost_for(shape, machine);
  std::vector<std::pair<double, Windows>> candidates;
  const auto add = [&](const Windows& windows) {
    candidates.emplace_back(cost_of(windows, shape.length, 1, bucket_cost), windows);
  };
  // Short scalars need only the first rows of a table, and may be better off with one.
  const uint32_t bits = std::clamp(shape.width.digit_bits(), kMinWindowBits, shape.scalar_bits);
  if (bits < shape.scalar_bits) for_each_windows(1, bits, add);
  if (bits == shape.scalar_bits) for_each_windows(shape.rows, shape.row_bits(), add);
  if (bits < shape.scalar_bits && bits > shape.row_bits())
    for_each_windows(static_cast<uint32_t>(ceil_div(bits, shape.row_bits())), shape.row_bits(), add);
  std::ranges::sort(candidates, {}, [](const auto& candidate) { return candidate.first; });

  std::optional<MsmPlan> best;
  double best_cost = 0;
  for (const auto& [least_cost, windows] : candidates) {
    if (best && least_cost >= best_cost) break;
    const std::optional<MsmPlan> plan = fit(shape, machine, windows, budget);
    if (!plan) continue;
    const size_t chunks = ceil_div(shape.length, plan->chunk);
    const double cost =
        cost_of(windows, shape.length, chunks, bucket_cost) + kChunkCost * static_cast<double>(chunks - 1);
    if (!best || cost < best_cost) std::tie(best, best_cost) = std::pair{plan, cost};
  }
  if (best) return *best;

  const auto smallest_with = [&](const auto& candidate) {
    return lay_out(shape, machine, candidate.second, std::min(shape.length, kMinChunk), 1, 0);
  };
  return smallest_with(
      std::ranges::min(candidates, {}, [&](const auto& candidate) { return smallest_with(candidate).total_bytes(); }));
}

size_t default_scratch_budget(size_t length) { return std::max(length, size_t{1} << 24) * 250; }

uint32_t choose_table_rows(uint32_t scalar_bits, size_t length, size_t max_rows) {
  // Each row is a little more for the cache to miss, so a tie goes to the smaller table.
  constexpr double kRowPenalty = 1.001;
  uint32_t best_rows = 1;
  double best_cost = 0;
  double penalty = 1;
  for (uint32_t rows = 1; rows <= std::min<size_t>(max_rows, kMaxRows) && (rows == 1 || rows * length <= kMaxEntries);
       ++rows) {
    for_each_windows(rows, static_cast<uint32_t>(ceil_div(scalar_bits, rows)), [&](const Windows& windows) {
      const double cost = cost_of(windows, length, 1, kBucketCost) * penalty;
      if (best_cost == 0 || cost < best_cost) std::tie(best_rows, best_cost) = std::pair{rows, cost};
    });
    penalty *= kRowPenalty;
  }
  return best_rows;
}

}  // namespace zks
