// Copies between one array and many, and among many. A shard is worked on by the stream it was allocated on, so a list
// of spans carries its own layout.
#pragma once

#include <span>

#include "distribute/partition.hpp"
#include "runtime/stream/stream_set.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {

using Shards = std::span<const Span>;

size_t total_bytes(Shards shards);

// The stream of a span that is not empty.
Stream& home_of(const Span& shard, const char* name);

// Of the shards that are not empty. Fails unless one call can work on them all.
CudaStreams homes_of(Shards shards);

void check_mutually_disjoint(Shards shards, const char* name);

// Fails if the span is on a device where the set has no stream.
void check_in_set(StreamSet streams, const Span& span, const char* name);

enum class Distribution : uint8_t {
  kConsecutive,  // the shards, end to end, are the array
  kCyclic,       // item j of the array is item j / g of shard j % g
};

struct Items {
  size_t bytes = 1;
  Distribution distribution = Distribution::kConsecutive;
};

void scatter(const Span& source, Items items, Shards shards);
void gather(Shards shards, Items items, const Span& destination);

void broadcast(const Span& source, Shards replicas);

// Every replica gets all the shards, end to end.
void all_gather(Shards shards, Shards replicas);

// Each source is cut into equal blocks, one for each destination; block j of source i becomes block i of destination j.
void all_to_all(Shards sources, Shards destinations);

// Copies some items of an array, which is the sources end to end, into `to`. They are the items of `stripes` from local
// index `first` on, and the array starts at global index `origin`, which may be negative.
void copy_stripes(Stream& stream, const Span& to, Shards sources, size_t item_bytes, Stripes stripes, size_t first,
                  ptrdiff_t origin);

// The bytes of the array as a single span, or an empty one if they cross from one source into the next.
Span find_contiguous(Shards sources, Interval bytes);

}  // namespace zks
