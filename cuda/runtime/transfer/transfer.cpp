#include "runtime/transfer/transfer.hpp"

#include <algorithm>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "runtime/transfer/staging.hpp"

namespace zks {
namespace {

// One thread copies 4 to 7 GB/s, and PCIe 5 carries 50.
constexpr size_t kMaxStagingThreads = 14;
// Less than this is copied before another thread would have started.
constexpr size_t kMinChunkBytes = 1 << 20;

// A part of a rectangle that fits one staging slot: whole rows, or a run within one row.
struct Piece {
  size_t row;
  size_t rows;
  size_t column;
  size_t width;

  size_t offset(size_t pitch) const { return row * pitch + column; }
};

class Pieces {
 public:
  Pieces(Rect rect, size_t item_bytes) : rect_(rect) {
    const size_t wanted = std::clamp(rect.width * rect.rows / threads(), kMinChunkBytes, StagingRing::kSlotBytes);
    width_ = std::min(rect.width, std::max(wanted / item_bytes, size_t{1}) * item_bytes);
    rows_ = width_ == rect.width ? std::max<size_t>(wanted / width_, 1) : 1;
  }

  size_t size() const { return per_row() * ceil_div(rect_.rows, rows_); }

  Piece operator[](size_t index) const {
    const size_t row = index / per_row() * rows_;
    const size_t column = index % per_row() * width_;
    return {row, std::min(rows_, rect_.rows - row), column, std::min(width_, rect_.width - column)};
  }

  static size_t threads() { return std::min(host_threads(), kMaxStagingThreads); }

 private:
  size_t per_row() const { return ceil_div(rect_.width, width_); }

  Rect rect_;
  size_t width_;
  size_t rows_;
};

// An ordinary store first reads its cache line, which is a third of a large copy's memory traffic. Slots are
// reused and stay in the cache, so this is only for copies out of them.
void copy_past_cache(std::byte* to, const std::byte* from, Rect rect) {
#ifdef __SSE2__
  if (rect.width * rect.rows >= kMinChunkBytes && rect.width >= 256) {
    for (size_t row = 0; row < rect.rows; ++row, to += rect.to_pitch, from += rect.from_pitch) {
      size_t done = (0 - reinterpret_cast<uintptr_t>(to)) % 64;
      std::memcpy(to, from, done);
      for (; done + 16 <= rect.width; done += 16)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
      std::memcpy(to + done, from + done, rect.width - done);
    }
    return _mm_sfence();
  }
#endif
  copy_rect(to, from, rect);
}

Stride stride_of(size_t width, size_t pitch) { return pitch > width ? Stride{width, pitch} : Stride{}; }

// The two sides of a copy.
Access target(const Span& to, Rect rect) { return writes(to, stride_of(rect.width, rect.to_pitch)); }
Access source(const Span& from, Rect rect) { return reads(from, stride_of(rect.width, rect.from_pitch)); }

using PieceHandler = std::function<void(const Piece&, StagingRing::Lease&)>;

void for_each_piece(Stream& stream, const Pieces& pieces, size_t threads, const PieceHandler& handle) {
  parallel_for(pieces.size(), threads, [&](size_t index) {
    StagingRing::Lease slot(stream.device().family().staging(), stream);
    handle(pieces[index], slot);
  });
}

void stage_in(Stream& stream, const Span& to, Rect rect, size_t item_bytes,
              const std::function<void(const Piece&, std::byte*)>& produce) {
  ordered(stream, {target(to, rect)}, Length::kLong, [&] {
    for_each_piece(stream, Pieces(rect, item_bytes), Pieces::threads(), [&](const Piece& piece, auto& slot) {
      produce(piece, slot.address());
      slot.copy(stream, to.address() + piece.offset(rect.to_pitch), slot.address(),
                {piece.width, piece.rows, rect.to_pitch, piece.width});
    });
  });
}

void stage_out(Stream& stream, const Span& from, Rect rect, size_t item_bytes,
               const std::function<void(const Piece&, std::byte*)>& consume) {
  ordered(stream, {source(from, rect)}, Length::kShort, [&] {
    const Pieces pieces(rect, item_bytes);
    // Waiting for a long computation with every slot in hand would stall other threads' transfers.
    if (pieces.size() > 1) stream.timeline()->synchronize(stream.timeline()->advance());
    for_each_piece(stream, pieces, Pieces::threads(), [&](const Piece& piece, auto& slot) {
      slot.copy(stream, slot.address(), from.address() + piece.offset(rect.from_pitch),
                {piece.width, piece.rows, piece.width, rect.from_pitch});
      slot.await();
      consume(piece, slot.address());
    });
  });
}

// Between devices that are not peers. Each side runs on a stream of its own device.
void copy_through_host(Stream& receiver, Stream& sender, const Span& to, const Span& from, Rect rect) {
  ordered(sender, {source(from, rect)}, Length::kLong, [&] {
    ordered(receiver, {target(to, rect)}, Length::kLong, [&] {
      for_each_piece(receiver, Pieces(rect, 1), 1, [&](const Piece& piece, auto& slot) {
        slot.copy(sender, slot.address(), from.address() + piece.offset(rect.from_pitch),
                  {piece.width, piece.rows, piece.width, rect.from_pitch});
        slot.copy(receiver, to.address() + piece.offset(rect.to_pitch), slot.address(),
                  {piece.width, piece.rows, rect.to_pitch, piece.width});
      });
    });
  });
}

// A stream on the span's device that does real work. Memory that was adopted in a rehearsal is real, but its home is
// not.
std::shared_ptr<Stream> real_home(const Span& span) {
  Stream& home = span.allocation()->home();
  return home.own_rehearsal() ? Stream::create(home.device()) : home.shared_from_this();
}

// The stream must be on the device of one side, unless both are visible to all.
void check_placement(const Stream& stream, const Span& to, const Span& from) {
  Device& device = stream.device();
  const bool on_one_side = to.owner() == &device || from.owner() == &device;
  for (const auto& [span, name] : {std::pair{&to, "destination"}, std::pair{&from, "source"}}) {
    if (span->allocation() == nullptr) continue;
    const Device& place = span->allocation()->device();
    if (!place.is_of_family_of(device) || (span->owner() != nullptr && !on_one_side)) {
      fail(Status::kWrongDevice, name, " is on ", place, " but the stream is on ", device);
    }
  }
}

void copy_rows(Stream& stream, const Span& to, const Span& from, Rect rect) {
  if (stream.is_rehearsed()) return;
  if (to.is_pageable() && from.is_pageable()) {
    copy_rect(to.address(), from.address(), rect);
  } else if (from.is_pageable()) {
    stage_in(stream, to, rect, 1, [&](const Piece& piece, std::byte* slot) {
      copy_rect(slot, from.address() + piece.offset(rect.from_pitch),
                {piece.width, piece.rows, piece.width, rect.from_pitch});
    });
  } else if (to.is_pageable()) {
    stage_out(stream, from, rect, 1, [&](const Piece& piece, std::byte* slot) {
      copy_past_cache(to.address() + piece.offset(rect.to_pitch), slot,
                      {piece.width, piece.rows, rect.to_pitch, piece.width});
    });
  } else if (reach(stream.device(), from) == Reach::kNone) {
    copy_through_host(stream, real_home(from)->outbound(), to, from, rect);
  } else if (reach(stream.device(), to) == Reach::kNone) {
    copy_through_host(real_home(to)->inbound(), stream, to, from, rect);
  } else {
    ordered(stream, {source(from, rect), target(to, rect)}, length_for(rect.width * rect.rows),
            [&] { stream.driver().copy(stream.ref(), to.address(), from.address(), rect); });
  }
}

void check_same_size(const Span& to, const Span& from) {
  if (to.size() != from.size()) {
    fail(Status::kLengthMismatch, "destination has ", to.size(), " bytes but source has ", from.size());
  }
}

void check_staged(const Stream& stream, const Span& span, size_t item_bytes) {
  check_kernel_operand(stream, span, 1, "the device side of a transfer");
  if (item_bytes > StagingRing::kSlotBytes)
    fail(Status::kInternal, "an item of ", item_bytes, " bytes cannot be staged");
}

}  // namespace

void copy(Stream& stream, const Span& to, const Span& from) {
  check_same_size(to, from);
  copy(stream, to, from, {to.size()});
}

void copy_on_host(const Span& to, const Span& from) {
  check_same_size(to, from);
  check_disjoint(to, "destination", from, "source");
  if (!to.empty() && Rehearsal::of_this_thread() == nullptr) std::memcpy(to.address(), from.address(), to.size());
}

void copy(Stream& stream, const Span& to, const Span& from, Rect rect) {
  const TraceRange trace("zks::copy");
  if (rect.width == 0 || rect.rows == 0) return;
  const Span written = to.slice(0, (rect.rows - 1) * rect.to_pitch + rect.width);
  const Span read = from.slice(0, (rect.rows - 1) * rect.from_pitch + rect.width);
  check_placement(stream, written, read);
  check_disjoint(written, "destination", read, "source");
  const bool contiguous = rect.rows == 1 || (rect.to_pitch == rect.width && rect.from_pitch == rect.width);
  copy_rows(stream, written, read, contiguous ? Rect{rect.width * rect.rows} : rect);
}

void fill(Stream& stream, const Span& span, uint8_t value) {
  const TraceRange trace("zks::fill");
  if (check_kernel_operand(stream, span, 1, "destination") == 0) return;
  ordered(stream, {writes(span)}, length_for(span.size()),
          [&] { stream.driver().fill(stream.ref(), span.address(), value, span.size()); });
}

void upload(Stream& stream, const Span& to, size_t item_bytes, const ChunkHandler& produce) {
  if (to.empty()) return;
  check_staged(stream, to, item_bytes);
  stage_in(stream, to, {to.size()}, item_bytes,
           [&](const Piece& piece, std::byte* slot) { produce(piece.column, {slot, piece.width}); });
}

void download(Stream& stream, const Span& from, size_t item_bytes, const ChunkHandler& consume) {
  if (from.empty()) return;
  check_staged(stream, from, item_bytes);
  stage_out(stream, from, {from.size()}, item_bytes,
            [&](const Piece& piece, std::byte* slot) { consume(piece.column, {slot, piece.width}); });
}

void prefetch(Stream& stream, const Span& span, Side side) {
  const TraceRange trace("zks::prefetch");
  check_kernel_operand(stream, span, 1, "memory");
  if (span.empty() || span.allocation()->kind() != MemoryKind::kManaged) return;
  ordered(stream, {reads(span)}, Length::kLong,
          [&] { stream.driver().prefetch(stream.ref(), span.address(), span.size(), side); });
}

void await_host_access(const Span& span, Mode mode) {
  if (span.owner() != nullptr) {
    fail(Status::kInvalidArgument, "memory is on ", *span.owner(), ", where the host cannot access it");
  }
  if (span.allocation() == nullptr) return;
  span.allocation()->check_host_may_use();
  span.allocation()->await_host_access(span.offset(), span.offset() + span.size(), mode);
}

bool is_ready_for_host(const Span& span, Mode mode) {
  span.allocation()->check_host_may_use();
  return std::ranges::all_of(
      span.allocation()->uses().conflicts({span.offset(), span.offset() + span.size()}, mode, nullptr),
      [](const Use& use) { return use.timeline->has_reached(use.tick); });
}

}  // namespace zks
