// Copies between one array and many, and among many.
#pragma once

#include "distribute/sharded_vector.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {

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

// A large source leaves its device once for its peers, which pass it on, and once for all the others.
void broadcast(const Span& source, Shards replicas);

// Every replica gets all the shards, end to end.
void all_gather(Shards shards, Shards replicas);
// The same without checks. A shard may be its own place in a replica.
void fill_replicas(Shards replicas, Shards shards);

// Each source is cut into equal blocks, one for each destination; block j of source i becomes block i of destination j.
void all_to_all(Shards sources, Shards destinations);

// The same with blocks of any sizes: that from source i to destination j has block_bytes[i * g + j] bytes.
void all_to_all(Shards sources, Shards destinations, std::span<const size_t> block_bytes);

// Copies some items of an array, which is the sources end to end, into `to`. They are the items of `stripes` from local
// index `first` on, and the array starts at global index `origin`, which may be negative.
void copy_stripes(Stream& stream, const Span& to, Shards sources, size_t item_bytes, Stripes stripes, size_t first,
                  ptrdiff_t origin);

// The bytes of the array as a single span, or an empty one if they cross from one source into the next.
Span find_contiguous(Shards sources, Interval bytes);

// The same bytes in as many spans as it takes.
std::vector<Span> slices_of(Shards sources, Interval bytes);

// The same bytes as elements for a kernel on the stream: where they lie, or else in a copy allocated between steps.
Span range_on(Stream& stream, Shards sources, Interval bytes, size_t element_bytes);

}  // namespace zks
