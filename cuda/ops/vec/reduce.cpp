#include "ops/vec/reduce.hpp"

#include "distribute/collective.hpp"
#include "ops/vec/table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {
namespace {

// What one thread adds up.
constexpr size_t kTermsPerSum = 32;

// Returns their length.
size_t check_addends(Shards addends, size_t bytes) {
  if (addends.empty()) fail(Status::kInvalidArgument, "addends is empty");
  const size_t length = count_elements(addends[0], bytes, "an addend");
  for (const Span& addend : addends)
    check_same_length(count_elements(addend, bytes, "an addend"), "an addend", length, "the first");
  return length;
}

}  // namespace

void sum_products(Stream& stream, FieldId field, const Span& out, const Span& a, const Span& b) {
  const TraceRange trace("zks::sum");
  const size_t bytes = element_bytes(field);
  Workspace workspace(stream);
  const std::vector<Span> levels = workspace.reserve(a.size() / kTermsPerSum, [&] {
    std::vector<Span> sums;
    for (size_t count = a.size() / bytes; (count = ceil_div(count, kTermsPerSum)) > 1;)
      sums.push_back(Span::allocate(stream, count * bytes));
    sums.push_back(out);
    return sums;
  });
  const VecTable& table = table_for<VecTable>(field);
  table.sum_strided(stream, levels[0], a, b);
  for (size_t i = 1; i < levels.size(); ++i) table.sum_strided(stream, levels[i], levels[i - 1], {});
}

void reduce_scatter(FieldId field, Shards shards, Shards addends) {
  const TraceRange trace("zks::reduce_scatter");
  const size_t bytes = element_bytes(field);
  const size_t length = check_addends(addends, bytes);
  std::vector<Span> sums;
  for (const Span& shard : shards) {
    if (shard.empty()) continue;
    check_kernel_operand(home_of(shard, "a shard"), shard, bytes, "a shard");
    sums.push_back(shard);
  }
  check_same_length(total_bytes(sums) / bytes, "the sharded sum", length, "an addend");
  check_apart(addends, sums);
  const CudaStreams homes = homes_of(sums);
  Workspace workspace(homes);
  const std::vector<Span> terms = workspace.reserve(0, [&] {
    std::vector<Span> all;
    all.reserve(sums.size());
    for (size_t i = 0; i < sums.size(); ++i) all.push_back(Span::allocate(*homes[i], addends.size() * sums[i].size()));
    return all;
  });
  CopyList copies;
  for (size_t i = 0, offset = 0; i < sums.size(); offset += sums[i++].size()) {
    for (size_t j = 0; j < addends.size(); ++j)
      copies.add(Workers::kDestinations, terms[i].from(j * sums[i].size()), addends[j].from(offset), {sums[i].size()});
  }
  copies.run();
  for (size_t i = 0; i < sums.size(); ++i) table_for<VecTable>(field).sum_strided(*homes[i], sums[i], terms[i], {});
}

// Each replica adds up its own part, and hands it to the others.
void all_reduce(FieldId field, Shards replicas, Shards addends) {
  const TraceRange trace("zks::all_reduce");
  const size_t bytes = element_bytes(field);
  const size_t length = check_addends(addends, bytes);
  check_apart(addends, replicas);
  std::vector<Span> parts;
  for (const Span& replica : replicas) {
    check_same_length(count_elements(replica, bytes, "a replica"), "a replica", length, "an addend");
    const Interval part = even_shard(length, replicas.size(), parts.size());
    parts.push_back(replica.slice(part.begin * bytes, part.size * bytes));
  }
  if (homes_of(replicas).empty()) return;
  reduce_scatter(field, parts, addends);
  fill_replicas(replicas, parts);
}

}  // namespace zks
