#include "runtime/transfer/append_vector.hpp"

#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

size_t bytes_with_counter(size_t capacity, size_t item_bytes) {
  return lesser(checked_product(capacity, item_bytes, "capacity"), SIZE_MAX - kAllocationAlignment) +
         kAllocationAlignment;
}

}  // namespace

AppendVector::AppendVector(Stream& stream, size_t capacity, size_t item_bytes)
    : buffer_(Allocation::allocate_for_caller(stream, MemoryKind::kDevice, bytes_with_counter(capacity, item_bytes))),
      capacity_(capacity),
      arrived_(Allocation::allocate(stream, MemoryKind::kPinned, sizeof(uint64_t))) {
  store(arrived_.address(), known_);
  fill(stream, whole(), 0);
}

void AppendVector::clear() {
  fill(stream(), counter(), 0);
  request_length();
  const std::lock_guard lock(mutex_);
  if (!stream().is_rehearsed()) known_ = 0;
}

uint64_t AppendVector::length() {
  uint64_t length = 0;
  copy(stream(), Span::pageable(&length, sizeof(length)), counter());
  // Otherwise an older request would seem to be the latest news.
  request_length();
  const std::lock_guard lock(mutex_);
  if (!stream().is_rehearsed()) known_ = length;
  return length;
}

void AppendVector::request_length() {
  const std::lock_guard lock(mutex_);
  copy(stream(), arrived_, counter());
}

uint64_t AppendVector::known_length() {
  const std::lock_guard lock(mutex_);
  if (is_ready_for_host(arrived_, Mode::kRead)) known_ = load<uint64_t>(arrived_.address());
  return known_;
}

}  // namespace zks
