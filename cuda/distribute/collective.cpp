#include "distribute/collective.hpp"

#include <algorithm>
#include <utility>

#include "distribute/copy_list.hpp"

namespace zks {
namespace {

// A chain of k pieces over g devices takes the time of k + g - 2 pieces, and each piece costs the host 3 g calls.
constexpr size_t kMaxChainPieces = 12;
constexpr size_t kMinChainPieceBytes = 4 << 20;

void check_array(const Span& array, const char* name, Shards shards) {
  if (array.size() != total_bytes(shards)) {
    fail(Status::kLengthMismatch, name, " has ", array.size(), " bytes but the shards have ", total_bytes(shards));
  }
  for (const Span& shard : shards) check_disjoint(array, name, shard, "a shard");
}

ShardedVector checked_shards(const Span& array, const char* name, Items items, Shards shards) {
  check_array(array, name, shards);
  homes_of(shards);
  const size_t total = count_elements(array, items.bytes, "the array");
  const bool is_cyclic = items.distribution == Distribution::kCyclic;
  for (size_t i = 0; i < shards.size(); ++i) {
    const size_t count = count_elements(shards[i], items.bytes, "a shard");
    if (is_cyclic)
      check_same_length(count, "a shard", even_shard(total, shards.size(), i).size, "its share of the array");
  }
  return {{shards.begin(), shards.end()}, std::vector<size_t>(is_cyclic && total > 0 ? shards.size() : 0, items.bytes)};
}

// Returns whether there is anything to do.
bool check_replicas(Shards shards, Shards replicas) {
  check_mutually_disjoint(replicas, "a replica");
  for (const Span& replica : replicas) check_array(replica, "a replica", shards);
  const CudaStreams homes = homes_of(replicas);
  for (const auto& home : homes) {
    for (const Span& shard : shards) check_same_backend(*home, shard);
  }
  return !homes.empty() && !homes[0]->is_rehearsed();
}

Device& device_of(const Span& replica) { return replica.allocation()->device(); }

}  // namespace

void scatter(const Span& source, Items items, Shards shards) {
  const TraceRange trace("zks::scatter");
  redistribute(checked_shards(source, "source", items, shards), {{source}});
}

void gather(Shards shards, Items items, const Span& destination) {
  const TraceRange trace("zks::gather");
  redistribute({{destination}}, checked_shards(destination, "destination", items, shards), Workers::kSources);
}

void broadcast(const Span& source, Shards replicas) {
  const TraceRange trace("zks::broadcast");
  if (!check_replicas({&source, 1}, replicas)) return;
  std::vector<Span> holders{source};
  std::vector<Span> through_host;
  std::vector<std::pair<Span, Span>> copies;
  Span end_of_chain = source;
  size_t links = 0;
  for (const Span& replica : replicas) {
    Device& device = device_of(replica);
    if (const auto local = std::ranges::find(holders, &device, &Span::owner); local != holders.end()) {
      copies.emplace_back(replica, *local);
    } else if (length_for(source.size()) == Length::kLong && reach(device, end_of_chain) == Reach::kPeer) {
      copies.emplace_back(replica, std::exchange(end_of_chain, replica));
      ++links;
    } else if (reach(device, source) != Reach::kNone) {
      copies.emplace_back(replica, source);
    } else {
      through_host.push_back(replica);
    }
    holders.push_back(replica);
    replica.allocation()->home().timeline()->mark_if_needed();
  }
  copy_to_each(through_host, source);
  const size_t pieces = links > 1 ? std::clamp<size_t>(source.size() / kMinChainPieceBytes, 1, kMaxChainPieces) : 1;
  const size_t piece_bytes = round_up(ceil_div(source.size(), pieces), kAllocationAlignment);
  for (size_t done = 0; done < source.size(); done += piece_bytes) {
    const size_t bytes = std::min(piece_bytes, source.size() - done);
    for (const auto& [to, from] : copies) copy(to.allocation()->home(), to.slice(done, bytes), from.slice(done, bytes));
  }
}

void all_gather(Shards shards, Shards replicas) {
  const TraceRange trace("zks::all_gather");
  if (check_replicas(shards, replicas)) fill_replicas(replicas, shards);
}

void fill_replicas(Shards replicas, Shards shards) {
  const CudaStreams homes = homes_of(replicas);
  if (homes.empty() || homes[0]->is_rehearsed()) return;
  CopyList copies;
  std::vector<std::vector<Span>> through_host(shards.size());
  for (const Span& replica : replicas) {
    replica.allocation()->home().timeline()->mark_if_needed();
    for (size_t i = 0, offset = 0; i < shards.size(); offset += shards[i++].size()) {
      const Span place = replica.slice(offset, shards[i].size());
      if (place.address() == shards[i].address()) continue;
      if (reach(device_of(replica), shards[i]) == Reach::kNone) {
        through_host[i].push_back(place);
      } else {
        copies.add(Workers::kDestinations, place, shards[i], {place.size()});
      }
    }
  }
  // A copy within a device may wait for another stream's kernels, and must not hold up the links meanwhile.
  for (size_t i = 0; i < shards.size(); ++i) copy_to_each(through_host[i], shards[i]);
  copies.run();
}

void all_to_all(Shards sources, Shards destinations) {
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
  all_to_all(sources, destinations, std::vector<size_t>(members * members, block));
}

void all_to_all(Shards sources, Shards destinations, std::span<const size_t> block_bytes) {
  const TraceRange trace("zks::all_to_all");
  const size_t members = sources.size();
  check_same_length(members, "sources", destinations.size(), "destinations");
  check_same_length(block_bytes.size(), "the list of blocks", members * members, "that of all pairs");
  check_apart(sources, destinations);
  homes_of(destinations);
  std::vector<Span> unsent(sources.begin(), sources.end());
  std::vector<Span> unfilled(destinations.begin(), destinations.end());
  CopyList copies;
  for (size_t i = 0; i < members; ++i) {
    for (size_t j = 0; j < members; ++j) {
      const size_t bytes = block_bytes[i * members + j];
      if (bytes > std::min(unsent[i].size(), unfilled[j].size())) {
        fail(Status::kLengthMismatch, "the block from source ", i, " to destination ", j, " has ", bytes,
             " bytes, but they have ", unsent[i].size(), " and ", unfilled[j].size(), " left");
      }
      copies.add(Workers::kDestinations, unfilled[j], unsent[i], {bytes});
      unsent[i] = unsent[i].from(bytes);
      unfilled[j] = unfilled[j].from(bytes);
    }
  }
  for (size_t i = 0; i < members; ++i) {
    if (unsent[i].empty() && unfilled[i].empty()) continue;
    fail(Status::kLengthMismatch, "the blocks leave out ", unsent[i].size(), " bytes of source ", i, " and ",
         unfilled[i].size(), " of destination ", i);
  }
  copies.run();
}

void copy_stripes(Stream& stream, const Span& to, Shards sources, size_t item_bytes, Stripes stripes, size_t first,
                  ptrdiff_t origin) {
  const size_t last = first + to.size() / item_bytes;
  for (const Span& source : sources) {
    const ptrdiff_t source_end = origin + static_cast<ptrdiff_t>(source.size() / item_bytes);
    const auto copy_runs = [&](size_t local, size_t run, size_t count) {
      copy(stream, to.from((local - first) * item_bytes), source.from((stripes.global(local) - origin) * item_bytes),
           {run * item_bytes, count, run * item_bytes, (count > 1 ? stripes.period : run) * item_bytes});
    };
    stripes.for_each_runs(std::max(first, stripes.count_before(std::max<ptrdiff_t>(origin, 0))),
                          std::min(last, stripes.count_before(std::max<ptrdiff_t>(source_end, 0))), copy_runs);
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

std::vector<Span> slices_of(Shards sources, Interval bytes) {
  std::vector<Span> slices;
  size_t offset = 0;
  for (const Span& source : sources) {
    const Interval shared = intersection(bytes, {offset, source.size()});
    if (shared.size != 0) slices.push_back(source.slice(shared.begin - offset, shared.size));
    offset += source.size();
  }
  return slices;
}

Span range_on(Stream& stream, Shards sources, Interval bytes, size_t element_bytes) {
  const std::vector<Span> slices = slices_of(sources, bytes);
  if (slices.size() == 1 && is_usable_by_kernels(stream, slices[0], element_bytes)) return slices[0];
  Span local = allocate_between_steps(stream, bytes.size);
  redistribute({{local}}, {slices});
  return local;
}

}  // namespace zks
