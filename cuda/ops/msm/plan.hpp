// Chooses windows, chunks and the layout of scratch for one device's share of an MSM. Pure host logic.
#pragma once

#include "ops/msm/arrange.hpp"
#include "ops/msm/groups.hpp"
#include "ops/msm/scalar_width.hpp"

namespace zks {

struct MsmShape {
  uint32_t scalar_bits;
  size_t point_bytes;
  // Points in each MSM, and how many MSMs.
  size_t length;
  size_t msms;
  // Of the table of the bases; without one, a single row.
  uint32_t rows = 1;
  bool own_bases = false;
  // Inputs that kernels cannot read where they lie pass through buffers.
  bool copies_scalars = false;
  bool copies_points = false;
  // Whether those copies are slow enough to be worth hiding behind arithmetic.
  bool crosses_link = false;
  ScalarWidth width;

  uint32_t row_bits() const { return static_cast<uint32_t>(ceil_div(scalar_bits, rows)); }
};

// Byte offsets into one allocation.
struct ScratchLayout {
  size_t sums;
  size_t entries;
  // The scratch of the affine additions overlays these two, which the sort has finished with.
  size_t binned_entries;
  size_t binned_buckets;
  size_t counters;
  size_t group_index;
  size_t pieces;
  size_t merges;
  size_t unit_sums;
  size_t end;
};

struct MsmPlan {
  Windows windows;
  // A launch takes this many points of this many MSMs. The buckets persist from chunk to chunk.
  size_t chunk;
  size_t msms_per_launch;
  uint32_t sort_tile;
  uint32_t fine_bits;
  uint32_t wanted_pieces;
  KernelSet kernels;
  // Of the portable kernel of batched affine additions; zero to add in XYZZ only.
  uint32_t affine_threads;
  // The same additions on Hopper.
  GroupPlan groups;
  size_t max_slots;
  // A step of the fold with at most this many additions gives each to a quad of threads.
  size_t max_quads;
  ScratchLayout scratch;
  // Each of the `buffers` has room for one launch's inputs.
  size_t buffers;
  size_t scalar_buffer_bytes;
  size_t point_buffer_bytes;
  // Whether the device also does the last doublings.
  bool joins_on_device;
  size_t result_bytes;
  // The results of a large batch go to pinned memory if they would take much of the budget.
  bool results_on_host;
  // For the bits of a scalar that exceeds its bound, if one may.
  size_t excess_bytes;

  size_t buckets(size_t msms) const { return msms * windows.units() << windows.log_unit(); }
  size_t total_bytes() const {
    return scratch.end + excess_bytes + buffers * (scalar_buffer_bytes + point_buffer_bytes) +
           (results_on_host ? 0 : result_bytes);
  }
};

struct MsmMachine {
  Backend backend;
  uint32_t multiprocessors;
  size_t shared_memory_per_block = 0;
  // Of those that the group has.
  KernelSet kernels = KernelSet::kPortable;
};

// The fastest plan within the budget, or the smallest one if none is.
MsmPlan plan_msm(const MsmShape& shape, MsmMachine machine, size_t budget);

// The budget of a caller who names none: just under 4 GiB up to 2^24 points, and in proportion above.
size_t default_scratch_budget(size_t length);

// How many rows, at most `max_rows`, make MSMs over all the bases fastest.
uint32_t choose_table_rows(uint32_t scalar_bits, size_t length, size_t max_rows);

}  // namespace zks
