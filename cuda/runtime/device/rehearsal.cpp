#include "runtime/device/rehearsal.hpp"

#include <utility>

namespace zks {
namespace {

// Owning, but plain: a thread-local with a destructor is gone when the destructors of statics run.
thread_local std::shared_ptr<Rehearsal>* dry_run = nullptr;

}  // namespace

DeviceMemory& Rehearsal::memory(Device& device) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<DeviceMemory>& memory = memories_[&device];
  if (!memory) {
    memory.reset(new DeviceMemory{MemoryAccount(device.properties().memory_bytes, &device.account())});
    memory->tables.add_stand_ins(device.memory().tables);
  }
  return *memory;
}

// Its tables would otherwise keep it alive.
void Rehearsal::end() {
  ended_ = true;
  const std::lock_guard lock(mutex_);
  for (const auto& [device, memory] : memories_) {
    if (memory) memory->tables.clear();
  }
}

void Rehearsal::begin_on_this_thread() {
  if (dry_run != nullptr) fail(Status::kInvalidArgument, "this thread is in a dry run already");
  dry_run = new std::shared_ptr<Rehearsal>(std::make_shared<Rehearsal>());
}

std::shared_ptr<Rehearsal> Rehearsal::end_on_this_thread() {
  if (dry_run == nullptr) fail(Status::kInvalidArgument, "this thread is not in a dry run");
  const std::unique_ptr<std::shared_ptr<Rehearsal>> ended(std::exchange(dry_run, nullptr));
  (*ended)->end();
  return *ended;
}

Rehearsal* Rehearsal::of_this_thread() { return dry_run != nullptr ? dry_run->get() : nullptr; }

}  // namespace zks
