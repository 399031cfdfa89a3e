#include "distribute/split.hpp"

#include <map>

#include "runtime/memory/operation.hpp"

namespace zks {
namespace {

// While the device is short, its shares try again with half as much.
void reserve_on_one_device(std::span<Share* const> sharers) {
  const MemoryAccount& account = sharers[0]->stream().memory().account;
  for (size_t room = std::min(account.headroom(), account.capacity()) / sharers.size();;) {
    try {
      for (Share* share : sharers) share->reserve(room);
      return;
    } catch (const Error& error) {
      if (error.status() != Status::kOutOfMemory || room == 0) throw;
    }
    size_t largest = 0;
    for (Share* share : sharers) {
      largest = std::max(largest, share->planned_bytes());
      share->unreserve();
    }
    room = largest > room ? 0 : largest / 2;
  }
}

Shares reserve_on_most(CudaStreams members, Mobility mobility, const Divide& divide) {
  for (;;) {
    Shares shares = divide(members);
    std::map<const Device*, std::vector<Share*>> by_device;
    for (const auto& share : shares) by_device[&share->stream().device()].push_back(share.get());
    auto next = by_device.begin();
    try {
      for (; next != by_device.end(); ++next) reserve_on_one_device(next->second);
      return shares;
    } catch (const Error& error) {
      if (error.status() != Status::kOutOfMemory) throw;
      CudaStreams fewer = one_for_each_device(members);
      if (fewer.size() == members.size()) {
        if (mobility == Mobility::kFixed || fewer.size() == 1) throw;
        std::erase_if(fewer, [&](const auto& stream) { return &stream->device() == next->first; });
      }
      members = std::move(fewer);
    }
  }
}

// Of the last division that `reserve_on_most` would try.
MemoryNeeds needs_of_fewest(StreamSet members, Mobility mobility, const Divide& divide) {
  CudaStreams fewest = one_for_each_device(members);
  if (mobility == Mobility::kMovable) {
    fewest = {std::ranges::max(fewest, {}, [](const auto& stream) { return stream->device().account().room_alone(); })};
  }
  MemoryNeeds needs;
  for (const auto& share : divide(fewest)) needs.push_back(share->need());
  return needs;
}

void enqueue_on_threads_if(bool pays, size_t count, const std::function<void(size_t)>& enqueue) {
  // The deprecated dry run of a thread does not follow to other threads.
  parallel_for(count, pays && Rehearsal::of_this_thread() == nullptr ? count : 1, enqueue);
}

}  // namespace

Shares reserve_shares(Workspace& workspace, StreamSet members, Mobility mobility, const Divide& divide) {
  return workspace.reserve([&] { return needs_of_fewest(members, mobility, divide); },
                           [&] { return reserve_on_most({members.begin(), members.end()}, mobility, divide); });
}

void enqueue_shares(const Shares& shares) {
  size_t staged_bytes = 0;
  bool delays_a_device = false;
  for (const auto& share : shares) {
    staged_bytes += share->staged_bytes();
    delays_a_device |= share->has_many_launches() && &share->stream().device() != &shares.back()->stream().device();
  }
  enqueue_on_threads_if(delays_a_device || length_for(staged_bytes) == Length::kLong, shares.size(),
                        [&](size_t i) { shares[i]->enqueue(); });
}

void enqueue_each(size_t count, size_t staged_bytes, const std::function<void(size_t)>& enqueue) {
  enqueue_on_threads_if(length_for(staged_bytes) == Length::kLong, count, enqueue);
}

void enqueue_on_each(StreamSet members, size_t bytes, const std::function<void(size_t)>& enqueue) {
  enqueue_on_threads_if(length_for(bytes) == Length::kLong && one_for_each_device(members).size() > 1, members.size(),
                        enqueue);
}

CudaStreams choose_members(StreamSet streams, size_t items, size_t per_member, const Device* near) {
  CudaStreams members(streams.begin(), streams.end());
  std::ranges::stable_partition(members, [&](const auto& stream) { return &stream->device() == near; });
  members.resize(active_count(members.size(), items, per_member));
  return members;
}

CudaStreams one_for_each_device(StreamSet streams) {
  CudaStreams distinct;
  for (const auto& stream : streams) {
    const auto same_device = [&](const auto& other) { return &other->device() == &stream->device(); };
    if (std::ranges::none_of(distinct, same_device)) distinct.push_back(stream);
  }
  return distinct;
}

std::vector<Interval> shares_by_capacity(size_t items, StreamSet members) {
  std::map<const Device*, uint64_t> sharers;
  for (const auto& stream : members) ++sharers[&stream->device()];
  std::vector<uint64_t> weights;
  for (const auto& stream : members) {
    weights.push_back(stream->device().capacity() * members.size() / sharers[&stream->device()]);
  }
  return weighted_shards(items, weights);
}

}  // namespace zks
