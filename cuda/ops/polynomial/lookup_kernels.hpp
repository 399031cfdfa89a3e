// The kernels that count equal elements, by binary search among sorted keys.
#pragma once

#include "driver/executor.hpp"
#include "math/field/concepts.hpp"
#include "ops/polynomial/keys.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::poly {

struct SortedKeys {
  ReadBytes keys;
  uint64_t count;

  // The first position whose key is not below this one, or with kPast the first whose key is above it.
  template <bool kPast = false, class K>
  ZKS_INLINE uint64_t bound(const K& key) const {
    uint64_t begin = 0;
    for (uint64_t end = count; begin < end;) {
      const uint64_t middle = begin + (end - begin) / 2;
      const K probe = item<K>(keys, middle);
      if (kPast ? !KeyOrder()(key, probe) : KeyOrder()(probe, key)) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return begin;
  }

  // The first position of the element, or `count` if it has none.
  template <ElementField F>
  ZKS_INLINE uint64_t find(const F& element) const {
    using K = Key<sizeof(F)>;
    const K key = reinterpret<K>(element.to_plain());
    const uint64_t position = bound(key);
    return position < count && !KeyOrder()(key, item<K>(keys, position)) ? position : count;
  }
};

// The length of each run of equal keys at its first position, and zeros elsewhere.
struct RunsPass {
  WriteBytes lengths;
  SortedKeys sorted;
};

template <ElementField F>
struct MeasureRuns {
  static constexpr size_t kCost = 8;

  RunsPass pass;

  ZKS_HD void operator()(uint64_t i) const {
    using K = Key<sizeof(F)>;
    const K key = item<K>(pass.sorted.keys, i);
    const bool starts_run = i == 0 || KeyOrder()(item<K>(pass.sorted.keys, i - 1), key);
    set_item(pass.lengths, i, starts_run ? F::from_u64(pass.sorted.bound<true>(key) - i) : F::zero());
  }
};

// Looks up each element, and marks the position found: one of the table's, or the one past them for a stranger.
struct LookUpPass {
  enum class Mark : uint8_t { kCount, kLeastRow };

  ReadPanel elements;
  SortedKeys table;
  Mark mark;
  WriteView<uint64_t> marks;
};

template <ElementField F>
struct LookUp {
  using Pass = LookUpPass;
  static constexpr size_t kCost = 8;

  LookUpPass pass;

  ZKS_HD void operator()(uint64_t thread) const {
    const Cell cell = pass.elements.cell_of(thread, pass.elements.rows.count);
    uint64_t* mark = pass.marks + pass.table.find(load<F>(pass.elements.at(cell)));
    if (pass.mark == Pass::Mark::kLeastRow) return atomic_min(mark, cell.row);
    increment(mark);
  }

 private:
  ZKS_INLINE static void increment(uint64_t* counter) {
#ifdef __CUDA_ARCH__
    // A witness repeats a few values very often, so the lanes of a warp that found the same one add together.
    const unsigned same = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(counter));
    if (threadIdx.x % warpSize == __ffs(same) - 1)
      atomicAdd(reinterpret_cast<unsigned long long*>(counter), static_cast<unsigned long long>(__popc(same)));
#else
    __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
  }
};

// Takes the counts from the positions of the sorted table to the rows of the caller's. Those that get none keep their
// zeros, and the strangers' count goes past the last row.
struct CreditPass {
  WriteBytes multiplicities;
  // By position, as LookUp left them. `counts` has them for each of several devices.
  ReadView<uint64_t> least_rows;
  ReadView<uint64_t> counts;
  uint64_t devices;
  uint64_t table_rows;
};

template <ElementField F>
struct CreditRows {
  static constexpr size_t kCost = 2;

  CreditPass pass;

  ZKS_HD void operator()(uint64_t position) const {
    uint64_t count = 0;
    for (uint64_t device = 0; device < pass.devices; ++device)
      count += pass.counts[device * (pass.table_rows + 1) + position];
    if (count != 0)
      set_item(pass.multiplicities, lesser(pass.least_rows[position], pass.table_rows), F::from_u64(count));
  }
};

}  // namespace zks::poly
