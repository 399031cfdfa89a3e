// The kernels of prefix sums, prefix products and division by x - z, which all carry a state along a column.
//
// The method is reduce-then-scan (Blelloch, "Prefix sums and their applications"). With chunks of 2, the prefix sums of
// five elements go up the left side and down the right:
//
//   level 2    [10  5]                    [0  10]
//   level 1    [3  7] [5]                 [0  3] [10]
//   level 0    [1 2] [3 4] [5]            [0 1] [3 6] [10]
//
// Going up, a thread leaves its chunk's total in the level above. Coming down, it finds there the state in which its
// chunk begins.
#pragma once

#include "driver/executor.hpp"
#include "math/field/power.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::poly {

// What an element does to the state. Horner's rule, state * z + element, walks from the last row to the first.
enum class Recurrence : uint8_t { kSum, kProduct, kHorner };

// What every level of one scan shares.
struct Walk {
  Recurrence recurrence;
  // For Horner's rule: z for each column, or with a stride of zero one for all.
  ReadBytes points;
  uint64_t point_stride;

  template <class F>
  ZKS_INLINE F identity() const {
    return recurrence == Recurrence::kProduct ? F::one() : F::zero();
  }

  // What Horner's rule multiplies the state by over this many rows.
  template <class F>
  ZKS_INLINE F factor(uint64_t column, uint64_t rows) const {
    if (recurrence != Recurrence::kHorner) return F::zero();
    const F point = item<F>(points, column * point_stride);
    return rows == 1 ? point : power(point, rows);
  }

  // All three share one product, which keeps the code short.
  template <class F>
  ZKS_INLINE F step(F state, const F& element, F factor) const {
    if (recurrence == Recurrence::kProduct) factor = element;
    if (recurrence != Recurrence::kSum) state = state * factor;
    if (recurrence != Recurrence::kProduct) state = state + element;
    return state;
  }
};

struct ScanPass {
  Walk walk;
  ReadPanel in;
  // Whether `in` is of the prime subfield.
  bool is_narrow;
  // From kMinChunkRows to max_chunk_rows.
  uint32_t log_chunk_rows;
  // The rows of level 0 that a row of this level stands for. The last may stand for fewer.
  uint64_t span;
  uint64_t last_span;
  // A row for each chunk. The top level needs none to come down.
  WritePanel above;

  // The rest is for coming down. `out` may be `in`.
  WritePanel out;
  bool is_inclusive;
  // The state of each column before its first step and after its last. Both may be null.
  ReadBytes starts;
  WriteBytes ends;

  ZKS_INLINE uint32_t chunk_rows() const { return 1U << log_chunk_rows; }
  ZKS_INLINE bool comes_down() const { return out.origin != nullptr; }
};

inline constexpr uint32_t kMinChunkRows = 8;

// As many as leave room in shared memory for several blocks.
constexpr uint32_t max_chunk_rows(size_t element_bytes) { return lesser<size_t>(32, 256 / element_bytes); }

// A thread walks one chunk of one column. The chunks of a block pass through shared memory, so that its threads read
// and write neighbouring elements even where each has a contiguous chunk.
template <ElementField F>
struct ScanChunks {
  static constexpr size_t kCost = 4;
  static constexpr uint32_t kMaxThreads = 128;

  ScanPass pass;
  // Of all columns.
  uint64_t chunk_count;

  Grid grid() const {
    const uint32_t phases = pass.comes_down() ? kStore + 1 : kStore;
    return {ceil_div(chunk_count, kMaxThreads), kMaxThreads, phases, kPlacesBytes + kMaxThreads * pitch()};
  }

  ZKS_HD void operator()(uint32_t phase, uint64_t block, uint32_t thread, std::byte* shared) const {
    const uint64_t index = block * kMaxThreads + thread;
    if (phase == kLocate) places(shared)[thread] = index < chunk_count ? place_of(chunk_at(index)) : Place{};
    if (phase == kLoad) load_chunks(thread, shared);
    if (phase == kWalk && index < chunk_count) walk_chunk(chunk_at(index), thread, shared);
    if (phase == kStore) store_chunks(thread, shared);
  }

 private:
  enum Phase : uint8_t { kLocate, kLoad, kWalk, kStore };

  // Where a thread's chunk is in the panels.
  struct Place {
    const std::byte* from;
    std::byte* to;
    uint32_t rows;
  };

  // A row of the chunk that the thread `owner` walks.
  struct Slot {
    uint32_t owner;
    uint32_t row;
  };

  static constexpr uint32_t kPlacesBytes = kMaxThreads * sizeof(Place);
  // Loaded together, so that their latencies overlap.
  static constexpr uint32_t kBatch = sizeof(F) < 32 ? 8 : 4;

  ZKS_INLINE static Place* places(std::byte* shared) { return reinterpret_cast<Place*>(shared); }

  // The padding puts the same row of neighbouring chunks in different banks.
  ZKS_INLINE uint32_t pitch() const {
    return (uint32_t{sizeof(F)} << pass.log_chunk_rows) + lesser<uint32_t>(sizeof(F), 16);
  }

  ZKS_INLINE std::byte* staged(std::byte* shared, Slot slot) const {
    return shared + (kPlacesBytes + slot.owner * pitch() + slot.row * uint32_t{sizeof(F)});
  }

  ZKS_INLINE uint64_t chunks_of_a_column() const { return pass.above.origin != nullptr ? pass.above.rows.count : 1; }
  ZKS_INLINE Cell chunk_at(uint64_t index) const { return pass.in.cell_of(index, chunks_of_a_column()); }

  ZKS_INLINE Place place_of(Cell chunk) const {
    const Cell first{chunk.row << pass.log_chunk_rows, chunk.column};
    const uint64_t rows = lesser<uint64_t>(pass.chunk_rows(), pass.in.rows.count - first.row);
    return {pass.in.at(first), pass.out.at(first), static_cast<uint32_t>(rows)};
  }

  // What a thread moves in each of a chunk's length of steps.
  ZKS_INLINE Slot slot_to_move(const Axis& rows, uint32_t thread, uint32_t step) const {
    if (rows.stride > sizeof(F)) return {thread, step};
    const uint32_t position = step * kMaxThreads + thread;
    return {position >> pass.log_chunk_rows, position & (pass.chunk_rows() - 1)};
  }

  ZKS_INLINE void load_chunks(uint32_t thread, std::byte* shared) const {
    for (uint32_t done = 0; done < pass.chunk_rows(); done += kBatch) {
      F elements[kBatch] = {};
      ZKS_UNROLL
      for (uint32_t k = 0; k < kBatch; ++k) {
        const Slot slot = slot_to_move(pass.in.rows, thread, done + k);
        const Place& place = places(shared)[slot.owner];
        if (slot.row < place.rows) elements[k] = read(place.from + slot.row * pass.in.rows.stride);
      }
      ZKS_UNROLL
      for (uint32_t k = 0; k < kBatch; ++k)
        store(staged(shared, slot_to_move(pass.in.rows, thread, done + k)), elements[k]);
    }
  }

  ZKS_INLINE void store_chunks(uint32_t thread, std::byte* shared) const {
    for (uint32_t step = 0; step < pass.chunk_rows(); ++step) {
      const Slot slot = slot_to_move(pass.out.rows, thread, step);
      const Place& place = places(shared)[slot.owner];
      if (slot.row < place.rows) store(place.to + slot.row * pass.out.rows.stride, load<F>(staged(shared, slot)));
    }
  }

  ZKS_INLINE void walk_chunk(Cell chunk, uint32_t thread, std::byte* shared) const {
    const Walk& walk = pass.walk;
    const bool is_backward = walk.recurrence == Recurrence::kHorner;
    const bool walks_first = chunk.row == (is_backward ? chunks_of_a_column() - 1 : 0);
    const bool walks_last = chunk.row == (is_backward ? 0 : chunks_of_a_column() - 1);

    F state = walk.identity<F>();
    if (pass.comes_down() && !walks_first) state = load<F>(pass.above.at(chunk));
    if (walks_first && pass.starts != nullptr) state = item<F>(pass.starts, chunk.column).canonical();
    const F usual_factor = walk.factor<F>(chunk.column, pass.span);
    F factor = walks_first && pass.starts != nullptr ? walk.factor<F>(chunk.column, pass.last_span) : usual_factor;

    const uint32_t rows = places(shared)[thread].rows;
    for (uint32_t done = 0; done < rows; ++done) {
      std::byte* cell = staged(shared, {thread, is_backward ? rows - 1 - done : done});
      const F element = load<F>(cell).canonical();
      if (pass.comes_down() && !pass.is_inclusive) store(cell, state);
      state = reinterpret<F>(walk.step(inlined(state), inlined(element), inlined(factor)));
      if (pass.comes_down() && pass.is_inclusive) store(cell, state);
      factor = usual_factor;
    }
    if (!pass.comes_down()) store(pass.above.at(chunk), state);
    if (walks_last && pass.ends != nullptr) set_item(pass.ends, chunk.column, state);
  }

  ZKS_INLINE static typename F::Inline inlined(const F& value) { return reinterpret<typename F::Inline>(value); }

  ZKS_INLINE F read(const std::byte* address) const {
    if constexpr (ExtensionField<F>) {
      if (pass.is_narrow) return F::from_base(load<typename F::Base>(address));
    }
    return load<F>(address);
  }
};

struct JoinPass {
  Walk walk;
  uint64_t columns;
  uint64_t shards;
  // Both are in the order of the walk. `states` has a row for each shard.
  ReadView<uint64_t> shard_rows;
  WriteBytes states;
  // May be null.
  ReadBytes starts;
};

// A thread turns the totals of one column's shards into the states in which they begin.
template <ElementField F>
struct JoinShards {
  static constexpr size_t kCost = 64;

  JoinPass pass;

  ZKS_HD void operator()(uint64_t column) const {
    F state = pass.starts != nullptr ? item<F>(pass.starts, column).canonical() : pass.walk.identity<F>();
    F factor = F::zero();
    for (uint64_t shard = 0; shard < pass.shards; ++shard) {
      const uint64_t rows = pass.shard_rows[shard];
      if (shard == 0 || rows != pass.shard_rows[shard - 1]) factor = pass.walk.factor<F>(column, rows);
      const F total = item<F>(pass.states, shard * pass.columns + column);
      set_item(pass.states, shard * pass.columns + column, state);
      state = pass.walk.step(state, total, factor);
    }
  }
};

}  // namespace zks::poly
