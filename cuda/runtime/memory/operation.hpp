// The protocol that makes asynchronous work safe: declare, wait, enqueue, record.
#pragma once

#include <initializer_list>
#include <span>

#include "runtime/memory/span.hpp"

namespace zks {

struct Access {
  Span span;
  Mode mode;
  Stride stride{};

  Extent extent() const { return {span.offset(), span.offset() + span.size(), stride}; }
};

inline Access reads(const Span& span, Stride stride = {}) { return {span, Mode::kRead, stride}; }
inline Access writes(const Span& span, Stride stride = {}) { return {span, Mode::kWrite, stride}; }

// Long work gets a mark before it (see Timeline::mark_if_needed). Short work makes no event call.
enum class Length : uint8_t { kShort, kLong };

inline Length length_for(size_t bytes) { return bytes < (1 << 20) ? Length::kShort : Length::kLong; }

// Makes the stream wait for the conflicting uses on other streams.
void acquire(Stream& stream, std::span<const Access> accesses, Length length);

// Notes that the work so far on the stream uses the spans. Must follow `acquire`, even if enqueueing failed.
void record(Stream& stream, std::span<const Access> accesses) noexcept;

// Runs `enqueue`, which calls the driver, between the two. A rehearsal skips all three.
template <class Enqueue>
void ordered(Stream& stream, std::span<const Access> accesses, Length length, Enqueue enqueue) {
  if (stream.is_rehearsed()) return;
  acquire(stream, accesses, length);
  try {
    enqueue();
  } catch (...) {
    record(stream, accesses);
    throw;
  }
  record(stream, accesses);
}

template <class Enqueue>
void ordered(Stream& stream, std::initializer_list<Access> accesses, Length length, Enqueue enqueue) {
  ordered(stream, std::span(accesses), length, std::move(enqueue));
}

}  // namespace zks
