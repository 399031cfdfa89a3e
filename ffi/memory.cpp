// Buffers, copies, accounting and segments.
#include "arguments.hpp"
#include "runtime/memory/wiping.hpp"
#include "runtime/transfer/segment.hpp"
#include "runtime/transfer/transfer.hpp"

using namespace zks;
using namespace zks::ffi;

using BufferHandles = Handles<zks_buffer, Buffer>;
using SegmentHandles = Handles<zks_segment, Segment>;

namespace {

// Null if no stream is named and the span has no home.
std::shared_ptr<Stream> stream_or_home(zks_stream stream, const Span& span) {
  if (stream.id != 0) return stream_of(stream);
  return span.allocation() != nullptr ? span.allocation()->home().shared_from_this() : nullptr;
}

}  // namespace

zks_status zks_buffer_create(zks_stream stream, zks_kind kind, size_t bytes, zks_buffer* buffer, void** address) {
  return call([&] {
    zks_buffer& handle = required(buffer, "buffer");
    void*& first = required(address, "address");
    auto made = std::make_shared<Buffer>(
        Allocation::allocate_for_caller(*stream_of(stream), choice<MemoryKind::kManaged>(kind, "kind"), bytes));
    first = made->allocation().address();
    handle = BufferHandles::add(std::move(made));
  });
}

zks_status zks_buffer_pin(zks_stream stream, void* address, size_t bytes, zks_buffer* buffer) {
  return call([&] {
    zks_buffer& handle = required(buffer, "buffer");
    check_unregistered(address, bytes, "address");
    handle = BufferHandles::add(std::make_shared<Buffer>(Allocation::pin(*stream_of(stream), address, bytes)));
  });
}

zks_status zks_buffer_destroy(zks_buffer buffer) {
  return call([&] {
    const std::shared_ptr<Buffer> owner = BufferHandles::remove(buffer, "buffer");
    // The caller is about to free its memory, and must hear if that is not safe.
    if (owner->allocation().is_foreign()) await_host_access(owner->span(), Mode::kWrite);
  });
}

zks_status zks_buffer_home(zks_buffer buffer, zks_stream* home) {
  return call([&] {
    zks_stream& handle = required(home, "home");
    handle = StreamHandles::add(BufferHandles::get(buffer, "buffer")->allocation().home().shared_from_this());
  });
}

zks_status zks_copy(zks_stream stream, zks_span destination, zks_span source) {
  return call([&] {
    const Span to = span_of(destination, "destination");
    const Span from = span_of(source, "source");
    const bool source_decides = to.allocation() == nullptr || (to.owner() == nullptr && from.owner() != nullptr);
    std::shared_ptr<Stream> carrier = stream_or_home(stream, source_decides ? from : to);
    if (!carrier) return copy_on_host(to, from);
    // A copy into a rehearsal's memory is rehearsed, whichever side carries it.
    if (stream.id == 0 && to.allocation() != nullptr) carrier = to.allocation()->home().counterpart_of(*carrier);
    copy(*carrier, to, from);
  });
}

zks_status zks_fill(zks_stream stream, zks_span destination, uint8_t value) {
  return call([&] {
    const Span to = span_of(destination, "destination");
    if (to.is_pageable()) fail(Status::kInvalidArgument, "destination is ordinary host memory");
    if (const auto carrier = stream_or_home(stream, to)) fill(*carrier, to, value);
  });
}

zks_status zks_prefetch(zks_stream stream, zks_span memory, zks_side side) {
  return call([&] { prefetch(*stream_of(stream), span_of(memory, "memory"), choice<Side::kDevice>(side, "side")); });
}

zks_status zks_host_access(zks_span memory, zks_mode mode) {
  return call([&] { await_host_access(span_of(memory, "memory"), choice<Mode::kWrite>(mode, "mode")); });
}

zks_status zks_span_reach(zks_stream stream, zks_span memory, zks_reach* reach) {
  return call([&] {
    required(reach, "reach") =
        static_cast<zks_reach>(zks::reach(stream_of(stream)->device(), span_of(memory, "memory")));
  });
}

zks_status zks_make_available(zks_stream stream, zks_span source, zks_buffer* copy, zks_span* available) {
  return call([&] {
    zks_buffer& handle = required(copy, "copy");
    zks_span& result = required(available, "available");
    const std::shared_ptr<Stream> on = stream_of(stream);
    const Span from = span_of(source, "source");
    if (reach(on->device(), from) == Reach::kLocal) {
      handle = {};
      result = source;
      return;
    }
    auto made = std::make_shared<Buffer>(Allocation::allocate_for_caller(*on, MemoryKind::kDevice, from.size()));
    const Span to = made->span();
    zks::copy(*on, to, from);
    handle = BufferHandles::add(std::move(made));
    result = to_abi(to);
  });
}

zks_status zks_memory_describe(zks_stream stream, zks_memory_usage* usage) {
  return call([&] {
    const MemoryUsage from = stream_of(stream)->device().account().usage();
    write_struct(usage, "usage", {.used = from.used, .peak = from.peak, .limit = from.limit});
  });
}

zks_status zks_memory_set_limit(zks_stream stream, size_t bytes) {
  return call([&] { stream_of(stream)->device().account().set_limit(bytes); });
}

zks_status zks_memory_reset_peak(zks_stream stream) {
  return call([&] { stream_of(stream)->device().account().reset_peak(); });
}

zks_status zks_memory_trim(zks_stream stream) {
  return call([&] {
    const std::shared_ptr<Stream> on = stream_of(stream);
    on->memory().tables.clear();
    if (!on->is_rehearsed()) on->device().trim();
  });
}

zks_status zks_set_wiping(zks_wiping wiping) {
  return call([&] { set_wiping(choice<Wiping::kOnRelease>(wiping, "wiping")); });
}

zks_status zks_segment_create(zks_streams streams, const zks_segment_part* parts, zks_segment* segment) {
  return call([&] {
    zks_segment& handle = required(segment, "segment");
    const CudaStreams members = streams_of(streams);
    std::vector<Segment::Part> converted;
    for (const zks_segment_part& part : array(parts, members.size(), "parts"))
      converted.push_back({part.bytes, part.adopted});
    handle = SegmentHandles::add(std::make_shared<Segment>(members, converted));
  });
}

zks_status zks_segment_destroy(zks_segment segment) {
  // The caller may be about to free adopted memory, and must hear if that is not safe.
  return call([&] { SegmentHandles::remove(segment, "segment")->await_work(); });
}

zks_status zks_segment_contents(zks_segment segment, size_t member, zks_span* contents) {
  return call(
      [&] { required(contents, "contents") = to_abi(SegmentHandles::get(segment, "segment")->contents(member)); });
}

zks_status zks_segment_allocate(zks_segment segment, size_t member, size_t bytes, size_t alignment, void** address) {
  return call([&] {
    void*& first = required(address, "address");
    first = SegmentHandles::get(segment, "segment")->allocate(member, bytes, alignment).address();
  });
}

zks_status zks_segment_resolve(zks_segment segment, size_t member, size_t offset, size_t bytes, void** address,
                               int32_t* ordinal) {
  return call([&] {
    const std::shared_ptr<Segment> owner = SegmentHandles::get(segment, "segment");
    required(address, "address") = owner->resolve({member, offset}, bytes).address();
    required(ordinal, "ordinal") = owner->device(member).ordinal();
  });
}

zks_status zks_segment_locate(zks_segment segment, const void* address, size_t* member, size_t* offset) {
  return call([&] {
    const GlobalPointer pointer = SegmentHandles::get(segment, "segment")->locate(address);
    required(member, "member") = pointer.member;
    required(offset, "offset") = pointer.offset;
  });
}
