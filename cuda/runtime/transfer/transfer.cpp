#include "runtime/transfer/transfer.hpp"

#include <algorithm>
#include <array>

#include "driver/pack.hpp"
#include "runtime/transfer/staged.hpp"

namespace zks {
namespace {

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

// To receivers that cannot reach the source.
void deliver(std::span<const Endpoint> receivers, const Span& from, Rect rect) {
  if (!from.is_pageable()) return relay(receivers, {&real_home(from)->outbound(), from}, rect);
  Driver& driver = receivers[0].stream->driver();
  stage_in(receivers, rect, 1, [&](const RectPiece& piece, std::byte* slot) {
    driver.copy_on_host(slot, from.address() + piece.from_offset, piece.into_slot(), Caching::kKeep);
  });
}

// The stream's device reaches both sides.
void copy_directly(Stream& stream, const Span& to, const Span& from, Rect rect) {
  const Span& scattered = rect.to_run() < rect.from_run() ? to : from;
  // A kernel would cross the bus with short runs no faster than a copy engine does.
  const bool packs = rect.transposes() || (rect.needs_kernel() && reach(stream.device(), scattered) != Reach::kBus);
  const auto run_on = [&](Stream& worker) {
    ordered(worker, {source_of(from, rect), target_of(to, rect)}, length_for(rect.bytes()), [&] {
      (worker.driver().*(packs ? &Driver::pack : &Driver::copy))(worker.ref(), to.address(), from.address(), rect);
    });
  };
  // The kernel belongs on the device with the shorter runs, so that the link carries the longer ones.
  const bool is_remote = packs && rect.to_run() != rect.from_run() && reach(stream.device(), scattered) == Reach::kPeer;
  if (!is_remote || reach(*scattered.owner(), &scattered == &to ? from : to) == Reach::kNone) return run_on(stream);
  const std::shared_ptr<Stream> home = real_home(scattered);
  Stream& worker = &scattered == &to ? home->inbound() : home->outbound();
  run_on(worker);
  stream.wait_for(*worker.timeline(), worker.timeline()->now());
}

void copy_rows(Stream& stream, const Span& to, const Span& from, Rect rect) {
  if (stream.is_rehearsed()) return;
  if (to.is_pageable() && from.is_pageable()) {
    if (rect.transposes()) return pack_rect({Backend::kCpu}, to.address(), from.address(), rect);
    copy_rect(to.address(), from.address(), rect);
  } else if (to.is_pageable()) {
    // Slots are reused and stay in the cache, but the destination is written once.
    stage_out({&stream, from}, rect, 1, [&](const RectPiece& piece, std::byte* slot) {
      stream.driver().copy_on_host(to.address() + piece.to_offset, slot, piece.out_of_slot(), Caching::kBypass);
    });
  } else if (reach(stream.device(), from) == Reach::kNone) {
    deliver(std::array{Endpoint{&stream, to}}, from, rect);
  } else if (reach(stream.device(), to) == Reach::kNone) {
    relay(std::array{Endpoint{&real_home(to)->inbound(), to}}, {&stream, from}, rect);
  } else {
    copy_directly(stream, to, from, rect);
  }
}

void check_same_size(const Span& to, const Span& from) {
  if (to.size() != from.size()) {
    fail(Status::kLengthMismatch, "destination has ", to.size(), " bytes but source has ", from.size());
  }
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
  const Span written = to.slice(0, rect.to_extent());
  const Span read = from.slice(0, rect.from_extent());
  check_placement(stream, written, read);
  check_disjoint(written, "destination", read, "source");
  copy_rows(stream, written, read, rect.simplified());
}

void copy_to_each(std::span<const Span> destinations, const Span& from) {
  const TraceRange trace("zks::copy");
  std::vector<Endpoint> through_host;
  for (const Span& to : destinations) {
    Stream& stream = to.allocation()->home();
    if (stream.is_rehearsed() || reach(stream.device(), from) != Reach::kNone) {
      copy(stream, to, from);
      continue;
    }
    check_same_size(to, from);
    check_placement(stream, to, from);
    through_host.push_back({&stream, to});
  }
  if (!through_host.empty()) deliver(through_host, from, {from.size()});
}

void fill(Stream& stream, const Span& span, uint8_t value) {
  const TraceRange trace("zks::fill");
  if (check_kernel_operand(stream, span, 1, "destination") == 0) return;
  ordered(stream, {writes(span)}, length_for(span.size()),
          [&] { stream.driver().fill(stream.ref(), span.address(), value, span.size()); });
}

void upload(Stream& stream, const Span& to, size_t item_bytes, const ChunkHandler& produce) {
  if (check_kernel_operand(stream, to, 1, "the device side of a transfer") == 0) return;
  stage_in(std::array{Endpoint{&stream, to}}, {to.size()}, item_bytes,
           [&](const RectPiece& piece, std::byte* slot) { produce(piece.to_offset, {slot, piece.rect.width}); });
}

void download(Stream& stream, const Span& from, size_t item_bytes, const ChunkHandler& consume) {
  if (check_kernel_operand(stream, from, 1, "the device side of a transfer") == 0) return;
  stage_out({&stream, from}, {from.size()}, item_bytes,
            [&](const RectPiece& piece, std::byte* slot) { consume(piece.from_offset, {slot, piece.rect.width}); });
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
