#include "distribute/shards.hpp"

namespace zks {

size_t total_bytes(Shards shards) {
  size_t bytes = 0;
  for (const Span& shard : shards) bytes += shard.size();
  return bytes;
}

Stream& home_of(const Span& shard, const char* name) {
  if (shard.allocation() == nullptr) fail(Status::kInvalidArgument, name, " must be memory of this library");
  return shard.allocation()->home();
}

CudaStreams homes_of(Shards shards) {
  CudaStreams homes;
  for (const Span& shard : shards) {
    if (shard.empty()) continue;
    homes.push_back(home_of(shard, "a shard").shared_from_this());
    check_compatible(*homes[0], *homes.back(), "the list of shards");
  }
  return homes;
}

void check_mutually_disjoint(Shards shards, const char* name) {
  for (size_t i = 0; i < shards.size(); ++i) {
    for (size_t j = 0; j < i; ++j) check_disjoint(shards[i], name, shards[j], "another");
  }
}

void check_apart(Shards sources, Shards destinations) {
  check_mutually_disjoint(destinations, "a destination");
  for (const Span& source : sources) {
    for (const Span& destination : destinations) check_disjoint(source, "a source", destination, "a destination");
  }
}

void check_in_set(StreamSet streams, const Span& span, const char* name) {
  if (span.allocation() == nullptr) return;
  if (std::ranges::none_of(streams, [&](const auto& stream) { return is_usable_by_kernels(*stream, span, 1); })) {
    fail(Status::kWrongDevice, name, " is on ", span.allocation()->device(), ", where streams has no stream");
  }
}

Span allocate_between_steps(Stream& stream, size_t bytes) {
  return bytes == 0 ? Span() : Span(Allocation::allocate_for_caller(stream, MemoryKind::kDevice, bytes));
}

std::vector<Span> allocate_like(Shards shards) {
  std::vector<Span> twins;
  for (const Span& shard : shards)
    twins.push_back(shard.empty() ? Span() : allocate_between_steps(home_of(shard, "a shard"), shard.size()));
  return twins;
}

}  // namespace zks
