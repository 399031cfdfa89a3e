#include "ops/hash/sponges.hpp"

#include "runtime/memory/workspace.hpp"

namespace zks::hash {
namespace {

void check_sharded_alike(const poly::Band& band, const poly::Band& first) {
  if (band.height() != first.height()) {
    fail(Status::kLengthMismatch, "column ", band.columns.begin, " has ", band.height(), " rows but column ",
         first.columns.begin, " has ", first.height());
  }
  const auto is_beside = [](const poly::Panel& a, const poly::Panel& b) {
    return a.rows.size == b.rows.size && &a.stream->device() == &b.stream->device();
  };
  if (std::ranges::equal(band.panels, first.panels, is_beside)) return;
  fail(Status::kWrongDevice, "column ", band.columns.begin, " is not sharded as column ", first.columns.begin,
       " is, but a row is hashed on one device: split all the matrices of one height by rows, and alike");
}

}  // namespace

Sponges::Sponges(Stream& stream, const Hash& hash, FieldId column_field, size_t rows, size_t columns, Arrival arrival)
    : stream_(&stream), hash_(&hash), log_degree_(ceil_log2(entry_of(column_field).degree)), columns_(columns) {
  if (columns > size_t{INT32_MAX} >> log_degree_)
    fail(Status::kUnsupported, "a row of ", columns, " columns has 2^31 elements or more");
  if (arrival == Arrival::kInParts) states_ = allocate_between_steps(stream, rows * hash.state_bytes());
  digests_ = allocate_between_steps(stream, rows * hash.digest_bytes());
}

void Sponges::absorb(const poly::Panel& panel) {
  const bool is_last = absorbed_columns_ + panel.columns == columns_;
  Op op(*stream_, Length::kLong);
  hash_->permutation().launch(op, AbsorbPass{.columns = panel.read(op),
                                             .log_degree = log_degree_,
                                             .rate = hash_->shape().rate,
                                             .digest_length = hash_->shape().digest_length,
                                             .absorbed = absorbed_columns_ << log_degree_,
                                             .states = op.write(states_),
                                             .digests = op.write(is_last ? digests_ : Span())});
  absorbed_columns_ += panel.columns;
}

std::vector<Span> digests_of(const Hash& hash, FieldId column_field, const poly::Bands& bands) {
  size_t columns = 0;
  for (const poly::Band& band : bands) {
    check_sharded_alike(band, bands[0]);
    columns += band.columns.size;
  }
  CudaStreams streams;
  std::vector<Sponges> sponges;
  std::vector<Span> digests;
  for (const poly::Panel& panel : bands[0].panels) {
    streams.push_back(panel.stream->shared_from_this());
    sponges.emplace_back(*panel.stream, hash, column_field, panel.rows.size, columns,
                         bands.size() == 1 ? Sponges::Arrival::kAtOnce : Sponges::Arrival::kInParts);
    digests.push_back(sponges.back().digests());
  }
  Workspace workspace(streams);
  for (const poly::Band& band : workspace.reserve(0, [&] { return poly::prepared(bands); })) {
    for (size_t i = 0; i < sponges.size(); ++i) sponges[i].absorb(band.panels[i]);
  }
  return digests;
}

void hash_rows(const Hash& hash, Shards digests, FieldId column_field, poly::Matrices columns) {
  const TraceRange trace("zks::hash::hash_rows");
  hash.check_absorbs(column_field);
  const poly::Operands operands({{"digests", digests}}, {{"columns", columns}});
  const poly::Bands bands = poly::bands_of(operands, columns, element_bytes(column_field), "columns");
  if (total_bytes(digests) != bands[0].height() * hash.digest_bytes()) {
    fail(Status::kLengthMismatch, "digests has ", total_bytes(digests), " bytes, but ", bands[0].height(),
         " rows need ", hash.digest_bytes(), " each");
  }
  redistribute({{digests.begin(), digests.end()}}, {digests_of(hash, column_field, bands)});
}

}  // namespace zks::hash
