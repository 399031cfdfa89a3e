#include "ops/sparse/sparse_matrix.hpp"

#include "distribute/collective.hpp"
#include "ops/sparse/pack.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {
namespace {

template <class T>
Span on_host(const std::vector<T>& items) {
  return Span::pageable(items.data(), items.size() * sizeof(T));
}

template <class T>
Span kept_copy(Stream& stream, const std::vector<T>& items) {
  if (items.empty()) return {};
  Span kept = Span::allocate_kept(stream, on_host(items).size());
  copy(stream, kept, on_host(items));
  return kept;
}

size_t coefficient_bytes(const PackedShard& shard) {
  size_t bytes = 0;
  for (const auto& list : shard.coefficients) bytes += list.size();
  return bytes;
}

Span kept_coefficients(Stream& stream, const PackedShard& shard) {
  if (coefficient_bytes(shard) == 0) return {};
  Span kept = Span::allocate_kept(stream, coefficient_bytes(shard));
  for (size_t done = 0; const auto& list : shard.coefficients) {
    copy(stream, kept.slice(done, list.size()), on_host(list));
    done += list.size();
  }
  return kept;
}

size_t device_bytes(const PackedShard& shard) {
  size_t bytes = coefficient_bytes(shard);
  for (const PackedRows& rows : shard.stages) bytes += on_host(rows.starts).size() + on_host(rows.terms).size();
  return bytes;
}

std::vector<ResidentRows> upload_shard(Stream& stream, const PackedShard& shard) {
  return Workspace(stream).reserve(device_bytes(shard), [&] {
    const Span coefficients = kept_coefficients(stream, shard);
    std::vector<ResidentRows> stages;
    stages.reserve(shard.stages.size());
    for (const PackedRows& rows : shard.stages)
      stages.push_back({kept_copy(stream, rows.starts), kept_copy(stream, rows.terms), coefficients});
    return stages;
  });
}

// The whole vector for each worker: where it lies if that will do, and else one copy on each device.
std::vector<Span> whole_vectors(StreamSet workers, const ShardedVector& vector, size_t element_bytes) {
  const ShardedVector in_order = vector.is_consecutive() ? vector : consecutive_copy(vector);
  const Span whole = find_contiguous(in_order.shards, {0, in_order.bytes()});
  std::vector<Span> wholes;
  std::vector<Span> copies;
  for (const auto& worker : workers) {
    const auto is_local = [&](const Span& span) { return is_local_to_kernels(*worker, span, element_bytes); };
    if (const auto copied = std::ranges::find_if(copies, is_local); copied != copies.end()) {
      wholes.push_back(*copied);
    } else {
      wholes.push_back(is_local(whole) ? whole : copies.emplace_back(allocate_between_steps(*worker, vector.bytes())));
    }
  }
  if (vector.bytes() != 0) all_gather(in_order.shards, copies);
  return wholes;
}

}  // namespace

SparseMatrix::SparseMatrix(StreamSet streams, const SparseShape& shape, const Terms& terms)
    : shape_(shape), members_(streams.begin(), streams.end()) {
  const TraceRange trace("zks::upload_sparse");
  table_for<SparseTable>(shape.field);
  const std::vector<PackedShard> packed = pack_terms(shape, terms, streams.size());
  for (size_t i = 0; i < streams.size(); ++i) stages_.push_back(upload_shard(*streams[i], packed[i]));
}

void SparseMatrix::multiply(const ShardedVector& product, const ShardedVector& vector) const {
  const TraceRange trace("zks::sparse_multiply");
  const size_t bytes = element_bytes(shape_.field);
  const auto check = [&](const ShardedVector& operand, const char* name, size_t length, const char* side) {
    operand.check(name);
    size_t elements = 0;
    for (const Span& shard : operand.shards) elements += count_elements(shard, bytes, name);
    check_same_length(elements, name, length, side);
  };
  check(product, "product", shape_.rows, "a column of the matrix");
  check(vector, "vector", shape_.columns, "a row of the matrix");
  check_apart(vector.shards, product.shards);

  const bool is_in_place = is_sharded_like(product);
  const auto resident = std::ranges::find_if(product.shards, [](const Span& s) { return s.allocation() != nullptr; });
  CudaStreams workers = members_;
  std::vector<Span> sums(members_.size());
  for (size_t i = 0; i < members_.size(); ++i) {
    if (is_in_place && shard_bytes(i) != 0) {
      workers[i] = home_of(product.shards[i], "product").shared_from_this();
    } else if (resident != product.shards.end()) {
      workers[i] = home_of(*resident, "product").counterpart_of(*members_[i]);
    }
    sums[i] = is_in_place ? product.shards[i] : allocate_between_steps(*workers[i], shard_bytes(i));
  }
  const std::vector<Span> wholes = whole_vectors(workers, vector, bytes);
  for (size_t i = 0; i < workers.size(); ++i) multiply_shard(*workers[i], i, sums[i], wholes[i]);
  if (!is_in_place) redistribute(product, {sums}, Workers::kSources);
}

void SparseMatrix::multiply_shard(Stream& stream, size_t member, const Span& product, const Span& vector) const {
  if (product.empty()) return;
  const size_t bytes = element_bytes(shape_.field);
  const auto cutting_stages = std::span(stages_[member]).first(stages_[member].size() - 1);
  size_t partial_bytes = 0;
  for (const ResidentRows& pieces : cutting_stages) partial_bytes += pieces.size() * bytes;
  Workspace workspace(stream);
  const Span partial_sums = workspace.reserve(partial_bytes, [&] { return Span::allocate(stream, partial_bytes); });

  const SparseTable& kernels = table_for<SparseTable>(shape_.field);
  size_t done = 0;
  for (const ResidentRows& pieces : cutting_stages) {
    const Span sums = partial_sums.slice(done, pieces.size() * bytes);
    kernels.sum_rows(stream, sums, pieces, vector, partial_sums.slice(0, done));
    done += sums.size();
  }
  kernels.sum_rows(stream, product, stages_[member].back(), vector, partial_sums);
}

bool SparseMatrix::is_sharded_like(const ShardedVector& product) const {
  if (product.shards.size() != members_.size() || !product.is_consecutive()) return false;
  for (size_t i = 0; i < members_.size(); ++i) {
    const Span& shard = product.shards[i];
    if (shard.size() != shard_bytes(i)) return false;
    if (!shard.empty() && !is_local_to_kernels(*members_[i], shard, element_bytes(shape_.field))) return false;
  }
  return true;
}

}  // namespace zks
