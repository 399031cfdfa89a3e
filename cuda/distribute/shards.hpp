// Lists of spans that make up one array. A shard is worked on by the stream it was allocated on, so such a list needs
// no stream set.
#pragma once

#include <span>

#include "runtime/memory/span.hpp"
#include "runtime/stream/stream_set.hpp"

namespace zks {

using Shards = std::span<const Span>;

size_t total_bytes(Shards shards);

// The stream of a span that is not empty.
Stream& home_of(const Span& shard, const char* name);

// Of the shards that are not empty. Fails unless one call can work on them all.
CudaStreams homes_of(Shards shards);

void check_mutually_disjoint(Shards shards, const char* name);
// Fails if a destination overlaps a source or another destination.
void check_apart(Shards sources, Shards destinations);

// Fails if the span is on a device where the set has no stream.
void check_in_set(StreamSet streams, const Span& span, const char* name);

// Memory that a call needs from one of its steps to the next, while each step has a workspace of its own.
Span allocate_between_steps(Stream& stream, size_t bytes);
// The same for shards of the sizes and on the streams of these.
std::vector<Span> allocate_like(Shards shards);

}  // namespace zks
