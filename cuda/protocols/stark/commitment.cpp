#include "protocols/stark/commitment.hpp"

namespace zks::stark {
namespace {

// Hashing this much takes about as long as the copies that one more member adds.
constexpr size_t kBytesPerMember = 32 << 20;

// The matrices of one height share their rows' sponges.
struct Level {
  size_t columns = 0;
  StreamSet members;
  std::vector<hash::Sponges> sponges;
};

}  // namespace

StreamSet Scheme::members(StreamSet streams, size_t rows, size_t columns) const {
  const size_t paying = spread == Spread::kOverAll ? rows : rows * columns * element_bytes(field()) / kBytesPerMember;
  return streams.first(std::clamp<size_t>(std::min(paying, rows), 1, streams.size()));
}

Commitment commit(StreamSet streams, const Scheme& scheme, std::span<const Values> matrices) {
  const TraceRange trace("zks::stark::commit");
  scheme.merkle.check();
  const FieldId field = scheme.field();
  if (matrices.empty()) fail(Status::kInvalidArgument, "matrices is empty");
  std::vector<Source> sources;
  std::map<size_t, Level> levels;
  for (const Values& values : matrices) {
    const Source& source = sources.emplace_back(*streams[0], field, values, sources.size());
    if (size_t{source.domain.log_size} + scheme.log_blowup > entry_of(field).two_adicity) {
      fail(Status::kUnsupported, "2^", source.domain.log_size, " rows with a blowup of 2^", scheme.log_blowup,
           " are more than the 2^", entry_of(field).two_adicity, " points that ", entry_of(field).name, " has");
    }
    levels[source.domain.size() << scheme.log_blowup].columns += source.columns;
  }

  merkle::RowDigests digests;
  for (auto& [rows, level] : levels) {
    level.members = scheme.members(streams, rows, level.columns);
    for (const Interval shard : row_shards(rows, level.members.size())) {
      level.sponges.emplace_back(*level.members[level.sponges.size()], scheme.merkle.sponge, field, shard.size,
                                 level.columns, hash::Sponges::Arrival::kInParts);
      digests[rows].push_back(level.sponges.back().digests());
    }
  }
  std::vector<poly::Matrix> extensions;
  for (const Source& source : sources) {
    Level& level = levels.at(source.domain.size() << scheme.log_blowup);
    extensions.push_back(extend_to_rows(level.members, source, scheme.log_blowup,
                                        [&](size_t i, const poly::Panel& panel) { level.sponges[i].absorb(panel); }));
  }
  levels.clear();
  return {field, scheme.log_blowup, extensions, merkle::Tree(scheme.merkle, field, extensions, std::move(digests))};
}

}  // namespace zks::stark
