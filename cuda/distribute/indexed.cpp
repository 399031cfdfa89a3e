#include "distribute/indexed.hpp"

#include <algorithm>
#include <numeric>

#include "distribute/indexed_kernels.hpp"
#include "distribute/split.hpp"
#include "launch/op.hpp"

namespace zks {
namespace {

void check_unique(std::span<const size_t> indexes) {
  std::vector<size_t> positions(indexes.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, {}, [&](size_t position) { return indexes[position]; });
  std::pair<size_t, size_t> first_repeat{SIZE_MAX, 0};
  for (size_t i = 1; i < positions.size(); ++i) {
    if (indexes[positions[i]] == indexes[positions[i - 1]]) {
      first_repeat = std::min(first_repeat, {positions[i], positions[i - 1]});
    }
  }
  const auto [position, earlier] = first_repeat;
  if (position != SIZE_MAX) {
    fail(Status::kInvalidArgument, "indexes[", position, "] repeats destination ", indexes[position], " of indexes[",
         earlier, "]");
  }
}

struct Part {
  Span shard;
  Interval items;
};

std::vector<Part> checked_parts(const Span& array, const IndexList& list, size_t item_bytes, Shards shards) {
  check_same_length(count_elements(array, item_bytes, "the array"), "the array", list.bound(), "the list's bound");
  homes_of(shards);
  std::vector<Part> parts;
  size_t items = 0;
  for (const Span& shard : shards) {
    if (shard.empty()) continue;
    check_disjoint(array, "the array", shard, "a shard");
    const Device& device = home_of(shard, "a shard").device();
    if (array.allocation() != nullptr && !array.allocation()->device().is_of_family_of(device)) {
      fail(Status::kWrongDevice, "the array is on ", array.allocation()->device(), " but a shard is on ", device);
    }
    parts.push_back({shard, {items, count_elements(shard, item_bytes, "a shard")}});
    items = parts.back().items.end();
  }
  check_same_length(items, "the sharded vector", list.indexes().size(), "the index list");
  return parts;
}

// The items pass through the staging slots, where the host picks or places them. An item may straddle two slots.
void move_on_host(const Span& array, const IndexList& list, size_t item_bytes, std::span<const Part> parts, Move move) {
  enqueue_each(parts.size(), list.indexes().size() * item_bytes, [&](size_t i) {
    const Part& part = parts[i];
    const auto handle = [&](size_t offset, std::span<std::byte> chunk) {
      for (size_t done = 0; done < chunk.size();) {
        const size_t within = (offset + done) % item_bytes;
        const size_t bytes = std::min(item_bytes - within, chunk.size() - done);
        std::byte* item =
            array.address() + list.indexes()[part.items.begin + (offset + done) / item_bytes] * item_bytes;
        if (move == Move::kFromArray) {
          std::memcpy(&chunk[done], item + within, bytes);
        } else {
          std::memcpy(item + within, &chunk[done], bytes);
        }
        done += bytes;
      }
    };
    (move == Move::kFromArray ? upload : download)(part.shard.allocation()->home(), part.shard, 1, handle);
  });
}

void launch_move(Stream& stream, const Span& array, const Span& packed, const Span& indexes, size_t item_bytes,
                 Move move) {
  const auto run = [&]<class Unit>() {
    const bool picks = move == Move::kFromArray;
    Op op(stream, Length::kLong);
    op.for_each(packed.size() / sizeof(Unit),
                MoveIndexed<Unit>{op.write<Unit>(picks ? packed : array), op.read<Unit>(picks ? array : packed),
                                  op.read<size_t>(indexes), item_bytes / sizeof(Unit), move});
  };
  const size_t granularity =
      item_bytes | reinterpret_cast<uintptr_t>(array.address()) | reinterpret_cast<uintptr_t>(packed.address());
  if (granularity % 16 == 0) return run.template operator()<Bytes<16>>();
  if (granularity % 4 == 0) return run.template operator()<uint32_t>();
  run.template operator()<uint8_t>();
}

// The kernels run where the array is. A shard elsewhere passes through a packed copy, which its own stream moves, so
// that the links work side by side.
void move_on_device(const Span& array, IndexList& list, size_t item_bytes, std::span<const Part> parts, Move move) {
  if (parts.empty()) return;
  const std::shared_ptr<Stream> at_array =
      parts[0].shard.allocation()->home().counterpart_of(array.allocation()->home());
  Stream& stream = *at_array;
  const auto is_local = [&](const Part& part) { return is_usable_by_kernels(stream, part.shard, 1); };
  size_t packed_bytes = 0;
  for (const Part& part : parts) packed_bytes += is_local(part) ? 0 : part.shard.size();
  Workspace workspace(stream);
  Span indexes;
  const std::vector<Span> packed = workspace.reserve(packed_bytes, [&] {
    indexes = list.on(stream);
    std::vector<Span> all;
    for (const Part& part : parts)
      all.push_back(is_local(part) ? part.shard : Span::allocate(stream, part.shard.size()));
    return all;
  });
  const auto move_all = [&] {
    for (size_t i = 0; i < parts.size(); ++i) {
      const Span own = indexes.slice(parts[i].items.begin * sizeof(size_t), parts[i].items.size * sizeof(size_t));
      launch_move(stream, array, packed[i], own, item_bytes, move);
    }
  };
  if (move == Move::kFromArray) move_all();
  for (size_t i = 0; i < parts.size(); ++i) {
    const Span& shard = parts[i].shard;
    if (packed[i].address() == shard.address()) continue;
    const bool picks = move == Move::kFromArray;
    copy(shard.allocation()->home(), picks ? shard : packed[i], picks ? packed[i] : shard);
  }
  if (move == Move::kIntoArray) move_all();
}

void move_indexed(const Span& array, IndexList& list, size_t item_bytes, Shards shards, Move move) {
  const std::vector<Part> parts = checked_parts(array, list, item_bytes, shards);
  if (array.is_pageable()) {
    move_on_host(array, list, item_bytes, parts, move);
  } else {
    move_on_device(array, list, item_bytes, parts, move);
  }
}

}  // namespace

IndexList::IndexList(std::span<const size_t> indexes, size_t bound, Role role)
    : indexes_(indexes.begin(), indexes.end()), bound_(bound), role_(role) {
  for (size_t i = 0; i < indexes_.size(); ++i) {
    if (indexes_[i] >= bound)
      fail(Status::kInvalidArgument, "indexes[", i, "] is ", indexes_[i], ", not below ", bound);
  }
  if (role == Role::kDestinations) check_unique(indexes_);
}

Span IndexList::on(Stream& stream) {
  const std::lock_guard lock(mutex_);
  // A rehearsal lives as long as its copies do.
  std::erase_if(uploaded_, [](const auto& entry) { return entry.first.second && entry.first.second->has_ended(); });
  for (const Rehearsal* rehearsal : {static_cast<Rehearsal*>(nullptr), stream.rehearsal()}) {
    if (const auto found = uploaded_.find({&stream.device(), rehearsal}); found != uploaded_.end())
      return found->second;
  }
  Span copied = Span::allocate_kept(*stream.lasting_home(), indexes_.size() * sizeof(size_t));
  copy(stream, copied, Span::pageable(indexes_.data(), copied.size()));
  uploaded_.emplace(std::pair{&stream.device(), stream.rehearsal()}, copied);
  return copied;
}

void scatter_indexed(const Span& source, IndexList& list, size_t item_bytes, Shards shards) {
  const TraceRange trace("zks::scatter_indexed");
  check_mutually_disjoint(shards, "a shard");
  move_indexed(source, list, item_bytes, shards, Move::kFromArray);
}

void gather_indexed(Shards shards, IndexList& list, size_t item_bytes, const Span& destination) {
  const TraceRange trace("zks::gather_indexed");
  if (list.role() != IndexList::Role::kDestinations) {
    fail(Status::kInvalidArgument, "the index list was built as sources, which may repeat; build it as destinations");
  }
  move_indexed(destination, list, item_bytes, shards, Move::kIntoArray);
}

}  // namespace zks
