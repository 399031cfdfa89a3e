// Copies between any two kinds of memory.
//
// A copy from ordinary host memory returns once the source is staged, and one into it once the data has arrived. All
// others return at once.
#pragma once

#include <functional>
#include <span>

#include "runtime/memory/operation.hpp"

namespace zks {

// The spans must have one size and be disjoint. Between two devices, the stream may be on either.
void copy(Stream& stream, const Span& to, const Span& from);

// The same between two spans of ordinary host memory, which needs no stream.
void copy_on_host(const Span& to, const Span& from);

// The same for rows, which it may transpose. Each span starts at its first row.
void copy(Stream& stream, const Span& to, const Span& from, Rect rect);

// One source to several spans of its size, each on its home stream. Where the data passes through the host, it does so
// once for them all.
void copy_to_each(std::span<const Span> destinations, const Span& from);

void fill(Stream& stream, const Span& span, uint8_t value);

// Handles the bytes at `offset` of a transfer. Called on several threads, for runs of whole items.
using ChunkHandler = std::function<void(size_t offset, std::span<std::byte> chunk)>;

// For host data that must be gathered or converted on its way, with no copy of the whole.
void upload(Stream& stream, const Span& to, size_t item_bytes, const ChunkHandler& produce);
void download(Stream& stream, const Span& from, size_t item_bytes, const ChunkHandler& consume);

// Moves managed memory ahead of its use. Other kinds stay where they are.
void prefetch(Stream& stream, const Span& span, Side side);

// Blocks until the host may read, or write, pinned or managed memory.
void await_host_access(const Span& span, Mode mode);

// Whether the work that an access must wait for has finished.
bool is_ready_for_host(const Span& span, Mode mode);

}  // namespace zks
