#include "distribute/collective.hpp"

#include <algorithm>

#include "distribute/split.hpp"

namespace zks {
namespace {

// Copies that are all checked before the first starts, and that overlap across streams.
class CopyList {
 public:
  void add(const Span& shard, const Span& to, const Span& from) { add(shard, to, from, {to.size()}); }

  void add(const Span& shard, const Span& to, const Span& from, Rect rect) {
    if (rect.width == 0 || rect.rows == 0) return;
    Stream& stream = home_of(shard, "a shard");
    for (const Span* side : {&to, &from}) {
      if (!side->is_pageable() && !side->allocation()->device().is_of_family_of(stream.device())) {
        fail(Status::kWrongDevice, "a shard on ", stream.device(), " cannot exchange data with ",
             side->allocation()->device(), " of another backend");
      }
      if (!stream.is_rehearsed() && reach(stream.device(), *side) == Reach::kNone)
        staged_bytes_ += rect.width * rect.rows;
    }
    if (!lanes_.empty()) check_compatible(stream, *lanes_[0].stream, "the list of shards");
    auto lane = std::ranges::find(lanes_, &stream, &Lane::stream);
    if (lane == lanes_.end()) lane = lanes_.insert(lane, {&stream, {}});
    lane->copies.push_back({to, from, rect});
  }

  void run() const {
    // With these marks, no stream waits for another's part of this collective.
    for (const Lane& lane : lanes_) lane.stream->timeline()->mark_if_needed();
    enqueue_each(lanes_.size(), staged_bytes_, [&](size_t i) {
      for (const auto& [to, from, rect] : lanes_[i].copies) copy(*lanes_[i].stream, to, from, rect);
    });
  }

 private:
  struct Copy {
    Span to;
    Span from;
    Rect rect;
  };

  struct Lane {
    Stream* stream;
    std::vector<Copy> copies;
  };

  std::vector<Lane> lanes_;
  size_t staged_bytes_ = 0;
};

void check_array(const Span& array, const char* name, Shards shards) {
  if (array.size() != total_bytes(shards)) {
    fail(Status::kLengthMismatch, name, " has ", array.size(), " bytes but the shards have ", total_bytes(shards));
  }
  for (const Span& shard : shards) check_disjoint(array, name, shard, "a shard");
}

// Calls visit(shard, where its items start in the array, the shape of a copy from there).
template <class Visit>
void for_each_place(const Span& array, Items items, Shards shards, Visit visit) {
  const size_t total = count_elements(array, items.bytes, "the array");
  size_t offset = 0;
  for (size_t i = 0; i < shards.size(); offset += shards[i++].size()) {
    const size_t count = count_elements(shards[i], items.bytes, "a shard");
    if (items.distribution == Distribution::kConsecutive) {
      visit(shards[i], array.from(offset), {shards[i].size()});
      continue;
    }
    check_same_length(count, "a shard", even_shard(total, shards.size(), i).size, "its share of the array");
    if (count > 0)
      visit(shards[i], array.from(i * items.bytes), {items.bytes, count, items.bytes, items.bytes * shards.size()});
  }
}

void check_apart(Shards sources, Shards destinations) {
  check_mutually_disjoint(destinations, "a destination");
  for (const Span& source : sources) {
    for (const Span& destination : destinations) check_disjoint(source, "a source", destination, "a destination");
  }
}

}  // namespace

size_t total_bytes(Shards shards) {
  size_t bytes = 0;
  for (const Span& shard : shards) bytes += shard.size();
  return bytes;
}

Stream& home_of(const Span& shard, const char* name) {
  if (shard.allocation() == nullptr) fail(Status::kInvalidArgument, name, " must be memory of this library");
  return shard.allocation()->home();
}

CudaStreams homes_of(Shards shards) {
  CudaStreams homes;
  for (const Span& shard : shards) {
    if (shard.empty()) continue;
    homes.push_back(home_of(shard, "a shard").shared_from_this());
    check_compatible(*homes[0], *homes.back(), "the list of shards");
  }
  return homes;
}

void check_mutually_disjoint(Shards shards, const char* name) {
  for (size_t i = 0; i < shards.size(); ++i) {
    for (size_t j = 0; j < i; ++j) check_disjoint(shards[i], name, shards[j], "another");
  }
}

void check_in_set(StreamSet streams, const Span& span, const char* name) {
  if (span.allocation() == nullptr) return;
  if (std::ranges::none_of(streams, [&](const auto& stream) { return is_usable_by_kernels(*stream, span, 1); })) {
    fail(Status::kWrongDevice, name, " is on ", span.allocation()->device(), ", where streams has no stream");
  }
}

void scatter(const Span& source, Items items, Shards shards) {
  const TraceRange trace("zks::scatter");
  check_array(source, "source", shards);
  check_mutually_disjoint(shards, "a shard");
  CopyList copies;
  for_each_place(source, items, shards, [&](const Span& shard, const Span& place, Rect from_array) {
    copies.add(shard, shard, place, from_array);
  });
  copies.run();
}

void gather(Shards shards, Items items, const Span& destination) {
  const TraceRange trace("zks::gather");
  check_array(destination, "destination", shards);
  CopyList copies;
  for_each_place(destination, items, shards, [&](const Span& shard, const Span& place, Rect from_array) {
    copies.add(shard, place, shard, {from_array.width, from_array.rows, from_array.from_pitch, from_array.to_pitch});
  });
  copies.run();
}

void broadcast(const Span& source, Shards replicas) { all_gather({&source, 1}, replicas); }

void all_gather(Shards shards, Shards replicas) {
  const TraceRange trace("zks::all_gather");
  check_mutually_disjoint(replicas, "a replica");
  CopyList copies;
  for (size_t j = 0; j < replicas.size(); ++j) {
    check_array(replicas[j], "a replica", shards);
    // Each receiver starts at another sender, which spreads the load on the links.
    for (size_t step = 0; step < shards.size(); ++step) {
      const size_t i = (j + step) % shards.size();
      copies.add(replicas[j], replicas[j].slice(total_bytes(shards.first(i)), shards[i].size()), shards[i]);
    }
  }
  copies.run();
}

void all_to_all(Shards sources, Shards destinations) {
  const TraceRange trace("zks::all_to_all");
  const size_t members = sources.size();
  check_same_length(members, "sources", destinations.size(), "destinations");
  if (members == 0) return;
  const size_t block = sources[0].size() / members;
  for (const Shards side : {sources, destinations}) {
    for (const Span& shard : side) {
      if (shard.size() == block * members) continue;
      fail(Status::kLengthMismatch, "all-to-all needs shards of one size that divide into ", members,
           " blocks, but they have ", sources[0].size(), " and ", shard.size(), " bytes");
    }
  }
  check_apart(sources, destinations);
  CopyList copies;
  for (size_t j = 0; j < members; ++j) {
    for (size_t step = 0; step < members; ++step) {
      const size_t i = (j + step) % members;
      copies.add(destinations[j], destinations[j].slice(i * block, block), sources[i].slice(j * block, block));
    }
  }
  copies.run();
}

void copy_stripes(Stream& stream, const Span& to, Shards sources, size_t item_bytes, Stripes stripes, size_t first,
                  ptrdiff_t origin) {
  const size_t last = first + to.size() / item_bytes;
  for (const Span& source : sources) {
    const ptrdiff_t source_end = origin + static_cast<ptrdiff_t>(source.size() / item_bytes);
    size_t local = std::max(first, stripes.count_before(std::max<ptrdiff_t>(origin, 0)));
    const size_t end = std::min(last, stripes.count_before(std::max<ptrdiff_t>(source_end, 0)));
    // At most three copies: the rest of a stripe, whole stripes, and the start of one.
    while (local < end) {
      const size_t run = std::min(stripes.run_from(local), end - local);
      const size_t rows = run == stripes.stripe.size ? (end - local) / run : 1;
      const size_t pitch = rows > 1 ? stripes.period : run;
      copy(stream, to.from((local - first) * item_bytes), source.from((stripes.global(local) - origin) * item_bytes),
           {run * item_bytes, rows, run * item_bytes, pitch * item_bytes});
      local += run * rows;
    }
    origin = source_end;
  }
}

Span find_contiguous(Shards sources, Interval bytes) {
  for (const Span& source : sources) {
    if (bytes.begin < source.size())
      return bytes.end() <= source.size() ? source.slice(bytes.begin, bytes.size) : Span();
    bytes.begin -= source.size();
  }
  return {};
}

}  // namespace zks
