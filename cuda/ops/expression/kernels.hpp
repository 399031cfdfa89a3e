// The interpreter of instruction.hpp, and the kernel that adds up its threads' sums.
#pragma once

#include "driver/executor.hpp"
#include "launch/view.hpp"
#include "math/field/concepts.hpp"
#include "ops/expression/instruction.hpp"
#include "ops/expression/row_view.hpp"

namespace zks::expression {

// All threads run the same instructions, so no branch diverges, and they share nothing, so there is no barrier.
//
// A block takes a tile of kLanes * kBlockThreads rows at a time. Thread t has the rows t, t + kBlockThreads and so on,
// so that a warp reads consecutive rows. Slots are laid out alike, in shared memory and in the block's scratch:
//
//   | plane 0 of threads 0 to 127 | plane 1 of threads 0 to 127 | ...
template <ElementField F>
struct RunRoutine {
  using Base = typename PrimeSubfield<F>::Inline;
  using Plane = Bytes<kPlaneBytes>;
  static constexpr uint32_t kLanes = rows_per_thread(sizeof(Base));
  static constexpr uint32_t kMaxThreads = kBlockThreads;
  static constexpr uint32_t kMinBlocks = 6;
  static constexpr size_t kCost = 64;

  ReadView<Instruction> instructions;
  Strands strands;
  ReadView<RowView> views;
  uint32_t first_row;
  uint32_t end_row;
  // Of each strand.
  uint32_t blocks;
  WriteView<Plane> scratch;
  uint32_t scratch_planes;
  // `sum_count` for each thread, which it adds to.
  WriteView<F> sums;
  uint32_t sum_count;

  ZKS_HD void operator()(uint32_t /*phase*/, uint64_t block, uint32_t thread, std::byte* shared) const {
    constexpr uint32_t kTileRows = kLanes * kBlockThreads;
    const auto turn = static_cast<uint32_t>(block);
    Thread state{.kernel = *this,
                 .routine = instructions + strands.starts[turn % strands.count],
                 .shared = reinterpret_cast<Plane*>(shared) + thread,
                 .in_scratch = block * scratch_planes * kBlockThreads + thread,
                 .sums = sums + (block * kBlockThreads + thread) * sum_count};
    for (uint32_t row = first_row + turn / strands.count * kTileRows + thread; row < end_row; row += blocks * kTileRows)
      state.run(row);
  }

 private:
  // One value for each of a thread's rows.
  template <class T>
  struct Lanes {
    T of[kLanes];
  };

  template <class Visit>
  ZKS_INLINE static void for_lanes(Visit visit) {
    ZKS_UNROLL
    for (uint32_t i = 0; i < kLanes; ++i) visit(i);
  }

  template <class T>
  ZKS_INLINE static void combine(Operation operation, Lanes<T>& a, const Lanes<T>& b) {
    if (operation == Operation::kMultiply) return for_lanes([&](uint32_t i) { a.of[i] = a.of[i] * b.of[i]; });
    if (operation == Operation::kAdd) return for_lanes([&](uint32_t i) { a.of[i] = a.of[i] + b.of[i]; });
    if (operation == Operation::kSubtract) return for_lanes([&](uint32_t i) { a.of[i] = a.of[i] - b.of[i]; });
    if (operation == Operation::kSubtractFrom) return for_lanes([&](uint32_t i) { a.of[i] = b.of[i] - a.of[i]; });
    a = b;
  }

  // Loads each instruction while the one before it runs.
  struct Fetcher {
    const Instruction* at;
    // As words, or each of its bytes would take a register.
    Bytes<sizeof(Instruction)> loaded = load<Bytes<sizeof(Instruction)>>(at);

    ZKS_INLINE Instruction next() const { return reinterpret<Instruction>(loaded); }

    ZKS_INLINE Instruction take() {
      const Instruction taken = next();
      loaded = load<Bytes<sizeof(Instruction)>>(++at);
      return taken;
    }
  };

  struct Thread {
    const RunRoutine& kernel;
    const Instruction* routine;
    // Its own first plane in each kind of memory, and its own sums.
    Plane* shared;
    size_t in_scratch;
    F* sums;
    // A lane past the end repeats the last row, and its results are dropped.
    uint32_t rows[kLanes] = {};
    Lanes<Base> base = {};
    Lanes<F> wide = {};

    ZKS_INLINE void run(uint32_t row) {
      for_lanes([&](uint32_t i) { rows[i] = lesser(row + i * kBlockThreads, kernel.end_row - 1); });
      Fetcher code{routine};
      for (;;) {
        // In a loop of their own, these need not carry the wide accumulator through their branches.
        while (code.next().kind == Kind::kBase) step_base(code.take());
        if (code.next().kind == Kind::kEnd) return;
        if constexpr (ExtensionField<F>) step_wide(code.take());
      }
    }

    ZKS_INLINE void step_base(const Instruction& now) {
      if (now.operation >= Operation::kWrite) return deliver(now, base);
      combine(now.operation, base, operand(now, base));
      save(now, base);
    }

    ZKS_INLINE void step_wide(const Instruction& now) {
      if (now.operation >= Operation::kWrite) return deliver(now, wide);
      Lanes<F> other;
      if (now.has_wide_operand) {
        other = operand(now, wide);
      } else {
        const Lanes<Base> narrow = operand(now, base);
        for_lanes([&](uint32_t i) { other.of[i] = F::from_base(narrow.of[i]); });
      }
      if (now.operation == Operation::kAddScaled) {
        for_lanes([&](uint32_t i) { wide.of[i] = wide.of[i] + other.of[i] * base.of[i]; });
      } else if (now.operation == Operation::kMultiply && !now.has_wide_operand) {
        for_lanes([&](uint32_t i) { wide.of[i] = wide.of[i] * other.of[i].coefficients[0]; });
      } else {
        combine(now.operation, wide, other);
      }
      save(now, wide);
    }

    template <class T>
    ZKS_INLINE Lanes<T> operand(const Instruction& now, const Lanes<T>& accumulator) const {
      Lanes<T> value;
      if (now.place == Place::kColumn) {
        const RowView view = load(kernel.views + now.source);
        for_lanes([&](uint32_t i) { value.of[i] = load(view.at<const T>(now.column, rows[i])).canonical(); });
      } else if (now.place == Place::kSlot) {
        Plane planes[sizeof(value) / kPlaneBytes];
        for_planes<T>(now.source, [&](uint32_t i, const Plane* plane) { planes[i] = load(plane); });
        value = reinterpret<Lanes<T>>(planes);
      } else if (now.place == Place::kMappedColumn) {
        const RowView view = load(kernel.views + now.source);
        for_lanes([&](uint32_t i) { value.of[i] = load(view.at<const T>(now.column, view.map(rows[i]))).canonical(); });
      } else if (now.place == Place::kUniform) {
        const T uniform = load(load(kernel.views + now.source).template at<const T>(now.column, 0)).canonical();
        for_lanes([&](uint32_t i) { value.of[i] = uniform; });
      } else {
        value = accumulator;
      }
      return value;
    }

    template <class T>
    ZKS_INLINE void save(const Instruction& now, const Lanes<T>& value) const {
      if (now.saved_at == kNoPlane) return;
      Plane planes[sizeof(value) / kPlaneBytes];
      memcpy(planes, &value, sizeof(value));
      for_planes<T>(now.saved_at, [&](uint32_t i, Plane* plane) { store(plane, planes[i]); });
    }

    template <class T>
    ZKS_INLINE void deliver(const Instruction& now, const Lanes<T>& value) const {
      const auto exists = [&](uint32_t i) { return rows[0] + i * kBlockThreads < kernel.end_row; };
      if (now.operation == Operation::kWrite) {
        const RowView view = load(kernel.views + now.source);
        for_lanes([&](uint32_t i) {
          if (exists(i)) store(view.at<T>(now.column, rows[i]), value.of[i]);
        });
      } else if constexpr (sizeof(T) == sizeof(F)) {
        F* sum = sums + now.column;
        T total = load<T>(sum);
        for_lanes([&](uint32_t i) {
          if (exists(i)) total = total + value.of[i];
        });
        store(sum, total);
      }
    }

    // Of a slot for values of type T. With a branch for each kind of memory, each gets its own instructions.
    template <class T, class Visit>
    ZKS_INLINE void for_planes(uint32_t first, Visit visit) const {
      const auto from = [&](Plane* slot) {
        ZKS_UNROLL
        for (uint32_t i = 0; i < sizeof(Lanes<T>) / kPlaneBytes; ++i) visit(i, slot + i * kBlockThreads);
      };
      if (first < kSharedPlanes) return from(shared + first * kBlockThreads);
      from(kernel.scratch + in_scratch + size_t{first - kSharedPlanes} * kBlockThreads);
    }
  };
};

// out[j] = in[j] + in[j + stride] + in[j + 2 * stride] + ..., for j below `stride`. The output may start the input.
template <ElementField F>
struct SumStrided {
  static constexpr size_t kCost = 4;

  WriteView<F> out;
  ReadView<F> in;
  uint64_t count;
  uint64_t stride;

  ZKS_HD void operator()(uint64_t j) const {
    F sum = F::zero();
    for (uint64_t i = j; i < count; i += stride) sum = sum + load(in + i);
    store(out + j, sum);
  }
};

}  // namespace zks::expression
