#include "runtime/memory/workspace.hpp"

#include <algorithm>
#include <utility>

namespace zks {
namespace {

// Returns the lack of memory that stopped it, if any.
std::exception_ptr shortage_in(const std::function<void()>& attempt) {
  try {
    attempt();
    return nullptr;
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return std::current_exception();
  }
}

bool could_never_fit(const MemoryNeed& need) { return need.least > need.device->account().room_alone(); }

// A plan for a sliver of memory is far slower than a short wait for the rest.
bool is_worth_trying(const MemoryNeed& need) {
  const MemoryAccount& account = need.device->account();
  return account.room() >= std::max(need.least, std::min(need.wanted, account.room_alone() / 2));
}

MemoryQueue* queue_for(Stream& stream) {
  return stream.is_rehearsed() ? nullptr : &stream.device().family().memory_queue();
}

}  // namespace

void MemoryQueue::note_release() {
  if (waiting_count_ == 0) return;
  const std::lock_guard lock(mutex_);
  ++releases_;
  changed_.notify_all();
}

Workspace::Workspace(StreamSet streams) : queue_(streams.empty() ? nullptr : queue_for(*streams[0])) {
  for (const auto& stream : streams) devices_.push_back(&stream->device());
}

Workspace::Workspace(Stream& stream) : devices_{&stream.device()}, queue_(queue_for(stream)) {}

Workspace::~Workspace() { leave(); }

MemoryNeeds Workspace::on_each_device(size_t least) const {
  MemoryNeeds needs;
  for (Device* device : devices_) needs.push_back({device, least});
  return needs;
}

void Workspace::run(const std::function<MemoryNeeds()>& needs, const std::function<void()>& attempt) {
  if (queue_ == nullptr) return attempt();
  Lock lock(queue_->mutex_);
  const bool may_start = is_first_in_line() && !is_crowded();
  if (may_start) queue_->working_.push_back(this);
  lock.unlock();
  const std::exception_ptr shortage = may_start ? shortage_in(attempt) : nullptr;
  if (may_start && !shortage) return;
  leave();
  const MemoryNeeds needed = needs();
  if (std::ranges::none_of(needed, could_never_fit)) return wait_in_line(needed, attempt);
  if (shortage) std::rethrow_exception(shortage);
  // For its own error.
  attempt();
}

void Workspace::wait_in_line(const MemoryNeeds& needs, const std::function<void()>& attempt) {
  Lock lock(queue_->mutex_);
  queue_->waiting_.push_back(this);
  ++queue_->waiting_count_;
  for (std::optional<uint64_t> releases_at_failure;;) {
    queue_->changed_.wait(lock, [&] {
      const bool has_news = releases_at_failure != queue_->releases_;
      return is_first_in_line() && (is_alone() || (has_news && std::ranges::all_of(needs, is_worth_trying)));
    });
    const bool was_alone = is_alone();
    lock.unlock();
    const std::exception_ptr shortage = shortage_in(attempt);
    lock.lock();
    if (!shortage) break;
    releases_at_failure = queue_->releases_;
    if (!was_alone) continue;
    // Without a limit to blame, calls on other devices may hold what is missing.
    const bool is_shared = std::ranges::any_of(devices_, [](Device* device) {
      return device->properties().shares_memory && device->account().limit() > device->properties().memory_bytes;
    });
    if (!is_shared || std::exchange(competes_with_all_, true)) std::rethrow_exception(shortage);
  }
  competes_with_all_ = false;
  queue_->working_.push_back(this);
  queue_->waiting_count_ -= queue_->waiting_.remove(this);
  queue_->changed_.notify_all();
}

void Workspace::leave() {
  if (queue_ == nullptr) return;
  const std::lock_guard lock(queue_->mutex_);
  std::erase(queue_->working_, this);
  queue_->waiting_count_ -= queue_->waiting_.remove(this);
  queue_->changed_.notify_all();
}

bool Workspace::competes_with(const Workspace* other) const {
  return competes_with_all_ || other->competes_with_all_ ||
         std::ranges::find_first_of(devices_, other->devices_) != devices_.end();
}

bool Workspace::is_first_in_line() const {
  const auto& line = queue_->waiting_;
  return std::none_of(line.begin(), std::ranges::find(line, this),
                      [&](const Workspace* other) { return competes_with(other); });
}

bool Workspace::is_alone() const {
  return std::ranges::none_of(queue_->working_, [&](const Workspace* other) { return competes_with(other); });
}

// Whether other calls hold most of what this one could have.
bool Workspace::is_crowded() const {
  return !is_alone() && std::ranges::any_of(devices_, [](Device* device) {
    return device->account().room() < device->account().room_alone() / 2;
  });
}

}  // namespace zks
