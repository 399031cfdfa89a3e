// How items are divided among the members of a stream set.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "math/bits.hpp"

namespace zks {

struct Interval {
  size_t begin;
  size_t size;

  size_t end() const { return begin + size; }
  bool contains(size_t index) const { return begin <= index && index < end(); }
};

inline Interval intersection(Interval a, Interval b) {
  const size_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end(), b.end())) - begin};
}

// Consecutive shards whose lengths differ by at most one, the longer ones first.
inline Interval even_shard(size_t items, size_t shards, size_t index) {
  const size_t base = items / shards;
  const size_t longer = items % shards;
  return {index * base + std::min(index, longer), base + (index < longer ? 1 : 0)};
}

// Consecutive shards in proportion to the weights.
inline std::vector<Interval> weighted_shards(size_t items, std::span<const uint64_t> weights) {
  uint64_t total = 0;
  for (const uint64_t weight : weights) total += weight;
  std::vector<Interval> shards;
  uint64_t so_far = 0;
  size_t begin = 0;
  for (const uint64_t weight : weights) {
    so_far += weight;
    const auto end = static_cast<size_t>((static_cast<unsigned __int128>(items) * so_far + total - 1) / total);
    shards.push_back({begin, end - begin});
    begin = end;
  }
  return shards;
}

// The items whose index modulo `period` lies in `stripe`. Local indexes count only those.
struct Stripes {
  size_t period;
  Interval stripe;

  static Stripes only(Interval items) { return {SIZE_MAX, items}; }

  // How many of these items come before a global index.
  size_t count_before(size_t global) const {
    return global / period * stripe.size + std::clamp(global % period, stripe.begin, stripe.end()) - stripe.begin;
  }

  size_t global(size_t local) const { return local / stripe.size * period + stripe.begin + local % stripe.size; }

  // How many items from this one on are consecutive.
  size_t run_from(size_t local) const { return stripe.size == period ? SIZE_MAX : stripe.size - local % stripe.size; }

  // Covers the local indexes from `first` to `end` with at most three calls of visit(local, run, count), each for
  // `count` runs of `run` items, a period apart: the rest of a stripe, whole stripes, and the start of one.
  template <class Visit>
  void for_each_runs(size_t first, size_t end, Visit visit) const {
    while (first < end) {
      const size_t run = std::min(run_from(first), end - first);
      const size_t count = run == stripe.size ? (end - first) / run : 1;
      visit(first, run, count);
      first += run * count;
    }
  }
};

}  // namespace zks
