#include "runtime/dry_run.hpp"

#include <algorithm>
#include <utility>

#include "runtime/allocation.hpp"

namespace zks {
namespace {

// Owning, but plain: a thread-local with a destructor is gone when the destructors of statics run.
thread_local std::shared_ptr<DryRun>* current = nullptr;

}  // namespace

void DryRun::begin() {
  if (current != nullptr) fail(Status::kInvalidArgument, "this thread is in a dry run already");
  current = new std::shared_ptr<DryRun>(std::make_shared<DryRun>());
}

std::shared_ptr<DryRun> DryRun::end() {
  if (current == nullptr) fail(Status::kInvalidArgument, "this thread is not in a dry run");
  const std::unique_ptr<std::shared_ptr<DryRun>> ended(std::exchange(current, nullptr));
  (*ended)->tables_.clear();
  return *ended;
}

DryRun* DryRun::active() { return current != nullptr ? current->get() : nullptr; }

void DryRun::charge(const Device& device, size_t bytes) {
  const std::lock_guard lock(mutex_);
  Account& account = accounts_[&device];
  account.used += static_cast<ptrdiff_t>(bytes);
  account.peak = std::max(account.peak, account.used);
}

void DryRun::refund(const Device& device, size_t bytes) {
  const std::lock_guard lock(mutex_);
  accounts_[&device].used -= static_cast<ptrdiff_t>(bytes);
}

ptrdiff_t DryRun::used(const Device& device) {
  const std::lock_guard lock(mutex_);
  return accounts_[&device].used;
}

size_t DryRun::peak(const Device& device) {
  const std::lock_guard lock(mutex_);
  return accounts_[&device].peak;
}

}  // namespace zks
