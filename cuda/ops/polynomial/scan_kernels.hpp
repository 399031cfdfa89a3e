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
  uint64_t chunk_rows;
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

  ZKS_INLINE uint64_t chunks() const { return ceil_div(in.rows.count, chunk_rows); }
};

// A thread walks one chunk of one column.
template <ElementField F>
struct ScanChunks {
  // Loaded together, so that their latencies overlap.
  static constexpr int kBatch = sizeof(F) < 32 ? 4 : 2;
  static constexpr size_t kCost = 16;

  ScanPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const Walk& walk = pass.walk;
    const uint64_t chunks = pass.above.origin != nullptr ? pass.above.rows.count : 1;
    const Cell chunk = pass.in.cell_of(thread, chunks);
    const bool is_backward = walk.recurrence == Recurrence::kHorner;
    const bool comes_down = pass.out.origin != nullptr;
    const bool walks_first = chunk.row == (is_backward ? chunks - 1 : 0);
    const bool walks_last = chunk.row == (is_backward ? 0 : chunks - 1);

    F state = walk.identity<F>();
    if (comes_down && !walks_first) state = load<F>(pass.above.at(chunk));
    if (walks_first && pass.starts != nullptr) state = item<F>(pass.starts, chunk.column).canonical();
    const F usual_factor = walk.factor<F>(chunk.column, pass.span);
    F factor = walks_first && pass.starts != nullptr ? walk.factor<F>(chunk.column, pass.last_span) : usual_factor;

    const uint64_t begin = chunk.row * pass.chunk_rows;
    const auto rows = static_cast<int>(lesser(pass.chunk_rows, pass.in.rows.count - begin));
    const Cell first{is_backward ? begin + rows - 1 : begin, chunk.column};
    const std::byte* from = pass.in.at(first);
    std::byte* to = pass.out.at(first);
    const uint64_t direction = is_backward ? UINT64_MAX : 1;
    for (int done = 0; done < rows; done += kBatch) {
      F elements[kBatch] = {};
      ZKS_UNROLL
      for (int k = 0; k < kBatch; ++k, from = offset_by(from, direction * pass.in.rows.stride)) {
        if (done + k < rows) elements[k] = read(from);
      }
      ZKS_UNROLL
      for (int k = 0; k < kBatch; ++k, to = offset_by(to, direction * pass.out.rows.stride)) {
        if (done + k >= rows) continue;
        if (comes_down && !pass.is_inclusive) store(to, state);
        state = reinterpret<F>(walk.step(inlined(state), inlined(elements[k]), inlined(factor)));
        if (comes_down && pass.is_inclusive) store(to, state);
        factor = usual_factor;
      }
    }
    if (!comes_down) store(pass.above.at(chunk), state);
    if (walks_last && pass.ends != nullptr) set_item(pass.ends, chunk.column, state);
  }

 private:
  ZKS_INLINE static typename F::Inline inlined(const F& value) { return reinterpret<typename F::Inline>(value); }

  ZKS_INLINE F read(const std::byte* address) const {
    if constexpr (ExtensionField<F>) {
      if (pass.is_narrow) return F::from_base(load<typename F::Base>(address).canonical());
    }
    return load<F>(address).canonical();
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
