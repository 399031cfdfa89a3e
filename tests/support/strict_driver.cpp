#include "support/strict_driver.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "driver/pack.hpp"

namespace zks::test {
namespace {

bool has_data(const void* address, size_t bytes) {
  const auto* first = static_cast<const uint8_t*>(address);
  return first[0] != 0 || std::memcmp(first, first + 1, bytes - 1) != 0;
}

int cores_allowed() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  return CPU_COUNT(&cores);
}

}  // namespace

size_t Traffic::most_sent() const {
  size_t most = 0;
  for (const auto& [device, bytes] : sent) most = std::max(most, bytes);
  return most;
}

size_t Traffic::total_sent() const {
  size_t total = 0;
  for (const auto& [device, bytes] : sent) total += bytes;
  return total;
}

StrictDriver::StrictDriver(StrictOptions options)
    : options_(std::move(options)),
      memory_(static_cast<std::byte*>(mmap(nullptr, options_.devices * options_.memory_bytes, PROT_NONE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      random_(options_.seed) {}

StrictDriver::~StrictDriver() {
  if (!failed_) {
    EXPECT_EQ(blocks_.size(), 0U) << "device memory leaked";
    EXPECT_EQ(pinned_.size(), 0U) << "pinned memory leaked";
    EXPECT_TRUE(std::ranges::all_of(queues_, &Queue::destroyed)) << "a stream leaked";
    EXPECT_TRUE(std::ranges::all_of(recordings_, &Recording::destroyed)) << "an event leaked";
  }
  munmap(memory_, options_.devices * options_.memory_bytes);
}

void StrictDriver::fail_after(size_t calls, Status status) {
  calls_to_failure_ = calls;
  failure_ = status;
}

bool StrictDriver::disarm() { return std::exchange(calls_to_failure_, kNone) == kNone; }

size_t StrictDriver::live_streams() const { return std::ranges::count(queues_, false, &Queue::destroyed); }

size_t StrictDriver::pinned_bytes() const {
  size_t total = 0;
  for (const auto& [address, bytes] : pinned_) total += bytes;
  return total;
}

size_t StrictDriver::pinned_with_data() const {
  return std::ranges::count_if(pinned_, [](const auto& block) { return has_data(block.first, block.second); });
}

bool StrictDriver::is_ordered(size_t earlier, size_t later) const {
  std::vector<bool> needed(later + 1);
  needed[later] = true;
  for (size_t node = later; node > earlier; --node) {
    if (!needed[node]) continue;
    for (const size_t before : nodes_[node].after) needed[before] = true;
  }
  return earlier <= later && needed[earlier];
}

size_t StrictDriver::concurrent_kernels(size_t first) const {
  std::vector<bool> holds_up_a_kernel(nodes_.size());
  size_t last_kernel = 0;
  size_t count = 0;
  for (size_t index = nodes_.size(); index-- > first;) {
    const Node& node = nodes_[index];
    const bool is_kernel = node.work == Work::kKernel;
    const bool holds_up = holds_up_a_kernel[index] || node.awaited_at <= last_kernel;
    if (is_kernel) last_kernel = std::max(last_kernel, index);
    if (is_kernel && !holds_up) ++count;
    if (!is_kernel && !holds_up) continue;
    for (const size_t before : node.after) holds_up_a_kernel[before] = true;
  }
  return count;
}

DeviceProperties StrictDriver::properties(int device) {
  return {.name = "strict",
          .memory_bytes = options_.memory_bytes,
          .shared_memory_per_block = 64 << 10,
          .multiprocessors = options_.multiprocessors[std::min<size_t>(device, options_.multiprocessors.size() - 1)],
          .concurrent_managed_access = options_.concurrent_managed_access,
          .has_memory_pools = options_.has_memory_pools,
          .near_cores = options_.near_cores};
}

PeerAccess StrictDriver::enable_peer_access(int device, int peer) {
  const auto lock = enter();
  const bool are_peers = options_.peers && device / options_.island == peer / options_.island;
  if (are_peers) peers_.insert({device, peer});
  ++peer_requests_;
  return are_peers ? PeerAccess::kClaimed : PeerAccess::kNone;
}

StreamRef StrictDriver::create_stream(int device, Priority priority) {
  const auto lock = enter();
  urgent_streams_ += priority == Priority::kHigh ? 1 : 0;
  return {device, &queues_.emplace_back(Queue{device, 1U << (random_() % 4 * 3)})};
}

void StrictDriver::destroy(StreamRef stream) {
  const std::lock_guard lock(mutex_);
  queue(stream).destroyed = true;
}

void StrictDriver::synchronize(StreamRef stream) {
  const auto lock = enter();
  ++traffic_.host_waits;
  run_until(queue(stream).last);
}

void StrictDriver::check_foreign(StreamRef stream) {
  const auto lock = enter();
  if (queue(stream).device != stream.device) fail(Status::kWrongDevice, "stream is on another device");
}

EventRef StrictDriver::create_event(int device, Timing /*timing*/) {
  const auto lock = enter();
  return {device, &recordings_.emplace_back()};
}

void StrictDriver::destroy(EventRef event) {
  const std::lock_guard lock(mutex_);
  recording(event).destroyed = true;
}

void StrictDriver::record(EventRef event, StreamRef stream) {
  const auto lock = enter();
  EXPECT_EQ(event.device, stream.device) << "an event was recorded on another device's stream";
  ++event_calls_;
  recording(event).node = push(stream, Work::kOther, nullptr);
}

void StrictDriver::wait(StreamRef stream, EventRef event) {
  const auto lock = enter();
  EXPECT_NE(recording(event).node, kNone) << "an event was waited for before it was recorded";
  ++event_calls_;
  push(stream, Work::kOther, nullptr, recording(event).node);
}

bool StrictDriver::is_done(EventRef event) {
  const auto lock = enter();
  step();
  map_for(-1);
  return nodes_.at(recording(event).node).done;
}

void StrictDriver::synchronize(EventRef event) {
  const auto lock = enter();
  ++traffic_.host_waits;
  run_until(recording(event).node);
}

float StrictDriver::elapsed_ms(EventRef start, EventRef end) {
  const auto lock = enter();
  return static_cast<float>(recording(end).node - recording(start).node);
}

void StrictDriver::signal(StreamRef stream, void (*function)()) {
  const auto lock = enter();
  push(stream, Work::kOther, function);
}

// First fit. A released block is free for its own stream at once, and for the others after its release has run.
void* StrictDriver::allocate(StreamRef stream, size_t bytes, size_t /*headroom*/) {
  const auto lock = enter();
  const size_t requested = std::exchange(bytes, round_up(bytes, 256));
  std::erase_if(released_, [&](const auto& entry) { return nodes_[entry.second.release].done; });
  const auto own = std::ranges::find_if(released_, [&](const auto& entry) {
    return entry.second.released_on == &queue(stream) && entry.second.bytes == bytes;
  });
  std::byte* address = arena(stream.device);
  if (own != released_.end()) {
    address = released_.extract(own).key();
  } else {
    std::map<std::byte*, Block> taken = blocks_;
    taken.insert(released_.begin(), released_.end());
    for (auto next = taken.lower_bound(address); next != taken.end() && next->first < address + bytes; ++next) {
      address = next->first + next->second.bytes;
    }
    if (address + bytes > arena(stream.device + 1)) fail(Status::kOutOfMemory, "the strict device is full");
  }
  blocks_[address] = {bytes, requested};
  push(stream, Work::kOther, [=] { std::memset(address, 0xa5, bytes); });
  return address;
}

void StrictDriver::release(StreamRef stream, void* address) {
  const auto lock = enter();
  auto block = blocks_.extract(static_cast<std::byte*>(address));
  ASSERT_FALSE(block.empty()) << "freed twice, or never allocated";
  block.mapped().released_on = &queue(stream);
  block.mapped().release = push(stream, Work::kOther, [this, address, released = block.mapped()] {
    released_with_data_ += has_data(address, released.requested) ? 1 : 0;
    std::memset(address, 0xdd, released.bytes);
  });
  released_.insert(std::move(block));
}

size_t StrictDriver::free_bytes(int device) {
  const auto lock = enter();
  size_t bytes = options_.memory_bytes;
  for (const auto& [address, block] : blocks_)
    bytes -= address >= arena(device) && address < arena(device + 1) ? block.bytes : 0;
  return bytes;
}

void* StrictDriver::allocate_shared(int /*device*/, MemoryKind /*kind*/, size_t bytes) {
  const auto lock = enter();
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) fail(Status::kOutOfMemory, "the host is full");
  pinned_.emplace(static_cast<std::byte*>(address), bytes);
  traffic_.cores_allowed.insert(cores_allowed());
  return address;
}

void StrictDriver::release_shared(int device, MemoryKind /*kind*/, void* address) {
  std::unique_lock lock(mutex_);
  const size_t bytes = pinned_.at(static_cast<std::byte*>(address));
  released_with_data_ += has_data(address, bytes) ? 1 : 0;
  lock.unlock();
  unpin(device, address);
  munmap(address, bytes);
}

void StrictDriver::pin(int /*device*/, void* address, size_t bytes) {
  const auto lock = enter();
  EXPECT_TRUE(pinned_.emplace(static_cast<std::byte*>(address), bytes).second) << "pinned twice";
}

void StrictDriver::unpin(int /*device*/, void* address) {
  const std::lock_guard lock(mutex_);
  if (!failed_) check_idle(address);
  EXPECT_EQ(pinned_.erase(static_cast<std::byte*>(address)), 1U) << "not pinned";
}

void StrictDriver::prefetch(StreamRef stream, const void* address, size_t bytes, Side side) {
  const auto lock = enter();
  prefetches_.push_back(side);
  check_reachable(nodes_[push(stream, Work::kCopy, nullptr)], address, bytes);
}

void StrictDriver::copy(StreamRef stream, void* to, const void* from, Rect rect) {
  const auto lock = enter();
  const PeerFault fault = options_.peer_fault;
  const bool drops = crosses_faulty_link(stream.device, to) &&
                     (fault == PeerFault::kDropsWrites || (fault == PeerFault::kDropsWritesOfRows && rect.rows > 1));
  const bool reads_zeros = crosses_faulty_link(stream.device, from) && fault == PeerFault::kReadsZeros;
  Node& node = nodes_[push(stream, Work::kCopy, [=] {
    if (reads_zeros)
      return copy_rect(to, std::vector<std::byte>(rect.width).data(), {rect.width, rect.rows, rect.to_pitch, 0});
    if (!drops) copy_rect(to, from, rect);
  })];
  EXPECT_FALSE(rect.transposes()) << "a copy engine was asked to transpose";
  if (rect.needs_kernel()) traffic_.short_rows += rect.rows;
  note_copy(node, to, from, rect);
}

void StrictDriver::pack(StreamRef stream, void* to, const void* from, Rect rect) {
  const auto lock = enter();
  for (const auto& [side, run] : {std::pair<const void*, size_t>{to, rect.to_run()}, {from, rect.from_run()}}) {
    if (owner_of(side) != stream.device && run < std::min(rect.bytes(), Rect::kMinEngineRow))
      traffic_.short_rows += rect.bytes() / run;
  }
  note_copy(nodes_[push(stream, Work::kCopy, [=] { pack_rect({Backend::kCpu}, to, from, rect); })], to, from, rect);
}

void StrictDriver::copy_on_host(std::byte* to, const std::byte* from, Rect rect, Caching caching) {
  Driver::copy_on_host(to, from, rect, caching);
  const std::lock_guard lock(mutex_);
  traffic_.host_bytes += rect.bytes();
  traffic_.host_rows += rect.rows;
  traffic_.cores_allowed.insert(cores_allowed());
}

void StrictDriver::fill(StreamRef stream, void* address, uint8_t value, size_t bytes) {
  const auto lock = enter();
  check_reachable(nodes_[push(stream, Work::kOther, [=] { std::memset(address, value, bytes); })], address, bytes);
}

void StrictDriver::launch(StreamRef stream, std::function<void()> body, size_t /*bytes*/) {
  const auto lock = enter();
  if (options_.peer_fault == PeerFault::kDropsWritesOfKernels) {
    body = [this, stream, kernel = std::move(body)] { run_without_peer_writes(stream.device, kernel); };
  }
  push(stream, Work::kKernel, std::move(body));
}

std::unique_lock<std::mutex> StrictDriver::enter() {
  std::unique_lock lock(mutex_);
  const bool is_turn = calls_to_failure_ == 0;
  if (calls_to_failure_ != kNone) --calls_to_failure_;
  failed_ = failed_ || (is_turn && failure_ == Status::kMustRestart);
  if (is_turn || failed_) fail(failure_, "injected failure");
  return lock;
}

StrictDriver::Queue& StrictDriver::queue(StreamRef stream) {
  Queue& queue = *static_cast<Queue*>(stream.native);
  EXPECT_FALSE(queue.destroyed) << "a destroyed stream was used";
  return queue;
}

StrictDriver::Recording& StrictDriver::recording(EventRef event) {
  Recording& recording = *static_cast<Recording*>(event.native);
  EXPECT_FALSE(recording.destroyed) << "a destroyed event was used";
  return recording;
}

size_t StrictDriver::push(StreamRef stream, Work work, std::function<void()> body, size_t also_after) {
  Queue& own = queue(stream);
  EXPECT_EQ(own.device, stream.device) << "work was enqueued with another device current";
  std::vector<size_t> after{own.last, also_after};
  std::erase(after, kNone);
  nodes_.push_back({work, own.device, std::move(after), std::move(body)});
  own.waiting.push_back(own.last = nodes_.size() - 1);
  return own.last;
}

// Runs the next work of one stream that is not blocked.
bool StrictDriver::step() {
  Queue* chosen = nullptr;
  uint64_t tickets = 0;
  for (Queue& candidate : queues_) {
    if (candidate.waiting.empty()) continue;
    if (!std::ranges::all_of(nodes_[candidate.waiting.front()].after, [&](size_t node) { return nodes_[node].done; }))
      continue;
    tickets += candidate.speed;
    if (random_() % tickets < candidate.speed) chosen = &candidate;
  }
  if (chosen == nullptr) return false;
  Node& node = nodes_[chosen->waiting.front()];
  chosen->waiting.pop_front();
  if (node.body) {
    map_for(node.device);
    std::exchange(node.body, nullptr)();
  }
  return node.done = true;
}

void StrictDriver::run_until(size_t node) {
  if (node != kNone) nodes_[node].awaited_at = std::min(nodes_[node].awaited_at, nodes_.size());
  while (node != kNone && !nodes_[node].done) ASSERT_TRUE(step()) << "deadlock";
  map_for(-1);
}

void StrictDriver::map_for(int device) {
  if (std::exchange(mapped_for_, device) == device) return;
  for (int other = 0; other < options_.devices; ++other) {
    const bool visible = other == device || peers_.contains({device, other});
    mprotect(arena(other), options_.memory_bytes, visible ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

int StrictDriver::owner_of(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  return byte >= memory_ && byte < arena(options_.devices) ? static_cast<int>((byte - memory_) / options_.memory_bytes)
                                                           : -1;
}

void StrictDriver::note_copy(Node& node, const void* to, const void* from, Rect rect) {
  check_reachable(node, to, rect.to_extent());
  check_reachable(node, from, rect.from_extent());
  const int sender = owner_of(from);
  const int receiver = owner_of(to);
  ++traffic_.copies;
  if (sender == receiver) return;
  if (sender >= 0) traffic_.sent[sender] += rect.bytes();
  if (receiver >= 0) traffic_.received[receiver] += rect.bytes();
  if (sender >= 0 && receiver >= 0) traffic_.between_peers += rect.bytes();
}

bool StrictDriver::crosses_faulty_link(int device, const void* address) const {
  return device < 2 && address >= arena(1 - device) && address < arena(2 - device) &&
         peers_.contains({device, 1 - device});
}

void StrictDriver::run_without_peer_writes(int device, const std::function<void()>& body) const {
  std::map<std::byte*, std::vector<std::byte>> before;
  for (const auto& [address, block] : blocks_) {
    if (crosses_faulty_link(device, address)) before[address].assign(address, address + block.bytes);
  }
  body();
  for (const auto& [address, contents] : before) std::ranges::copy(contents, address);
}

void StrictDriver::check_reachable(Node& node, const void* address, size_t bytes) const {
  auto* first = static_cast<std::byte*>(const_cast<void*>(address));
  if (const int owner = owner_of(address); owner >= 0) {
    EXPECT_TRUE(owner == node.device || peers_.contains({node.device, owner})) << "no peer access";
    const auto block = blocks_.upper_bound(first);
    EXPECT_TRUE(block != blocks_.begin() && first + bytes <= std::prev(block)->first + std::prev(block)->second.bytes)
        << "outside a live block";
    return;
  }
  const auto block = pinned_.upper_bound(first);
  ASSERT_TRUE(block != pinned_.begin() && first + bytes <= std::prev(block)->first + std::prev(block)->second)
      << "pageable memory";
  node.pinned.push_back(std::prev(block)->first);
}

void StrictDriver::check_idle(const void* address) const {
  for (const Node& node : nodes_) {
    EXPECT_TRUE(node.done || std::ranges::find(node.pinned, address) == node.pinned.end())
        << "host memory freed while in use";
  }
}

}  // namespace zks::test
