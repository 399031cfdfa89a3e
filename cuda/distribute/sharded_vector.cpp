#include "distribute/sharded_vector.hpp"

#include <numeric>

namespace zks {
namespace {

size_t sum_of(std::span<const size_t> runs) { return std::accumulate(runs.begin(), runs.end(), size_t{0}); }

enum class Toward : uint8_t { kDealt, kConsecutive };

// Each shard of `dealt` shares at most three rectangles with each shard of `consecutive`.
void add_copies(CopyList& copies, Workers workers, const ShardedVector& dealt, Shards consecutive, Toward toward) {
  for (size_t i = 0; i < dealt.shards.size(); ++i) {
    if (dealt.shards[i].empty()) continue;
    const Stripes stripes = dealt.stripes(i);
    size_t origin = 0;
    for (const Span& other : consecutive) {
      const auto add_runs = [&](size_t local, size_t run, size_t count) {
        const Span packed = dealt.shards[i].from(local);
        const Span spread = other.from(stripes.global(local) - origin);
        const size_t pitch = count > 1 ? stripes.period : run;
        if (toward == Toward::kDealt) return copies.add(workers, packed, spread, {run, count, run, pitch});
        copies.add(workers, spread, packed, {run, count, pitch, run});
      };
      stripes.for_each_runs(stripes.count_before(origin), stripes.count_before(origin + other.size()), add_runs);
      origin += other.size();
    }
  }
}

}  // namespace

bool ShardedVector::is_consecutive() const {
  return runs.empty() || sum_of(runs) >= bytes() || std::ranges::max(runs) == sum_of(runs);
}

Stripes ShardedVector::stripes(size_t shard) const {
  if (runs.empty()) return Stripes::only({total_bytes(Shards(shards).first(shard)), shards[shard].size()});
  return {sum_of(runs), {sum_of(std::span(runs).first(shard)), runs[shard]}};
}

void ShardedVector::check(const char* name) const {
  if (runs.empty()) return;
  check_same_length(runs.size(), "the list of runs", shards.size(), name);
  size_t period = 0;
  for (const size_t run : runs) {
    if (__builtin_add_overflow(period, run, &period)) fail(Status::kInvalidArgument, "the runs of ", name, " overflow");
  }
  if (period == 0) fail(Status::kInvalidArgument, "the runs of ", name, " are all zero");
  for (size_t i = 0; i < shards.size(); ++i) {
    const size_t share = stripes(i).count_before(bytes());
    if (shards[i].size() == share) continue;
    fail(Status::kLengthMismatch, "shard ", i, " of ", name, " has ", shards[i].size(), " bytes, but its runs give it ",
         share);
  }
}

void redistribute(const ShardedVector& to, const ShardedVector& from, Workers workers) {
  const TraceRange trace("zks::redistribute");
  to.check("destination");
  from.check("source");
  if (to.bytes() != from.bytes()) {
    fail(Status::kLengthMismatch, "destination has ", to.bytes(), " bytes but source has ", from.bytes());
  }
  check_apart(from.shards, to.shards);
  CopyList copies;
  if (from.is_consecutive()) {
    add_copies(copies, workers, to, from.shards, Toward::kDealt);
  } else if (to.is_consecutive()) {
    add_copies(copies, workers, from, to.shards, Toward::kConsecutive);
  } else if (to.runs == from.runs) {
    for (size_t i = 0; i < to.shards.size(); ++i)
      copies.add(workers, to.shards[i], from.shards[i], {to.shards[i].size()});
  } else {
    const ShardedVector between{allocate_like(to.shards)};
    redistribute(between, from);
    return redistribute(to, between);
  }
  copies.run();
}

ShardedVector consecutive_copy(const ShardedVector& vector) {
  ShardedVector copy{allocate_like(vector.shards)};
  redistribute(copy, vector);
  return copy;
}

}  // namespace zks
