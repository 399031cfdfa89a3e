#include "ops/merkle/tree.hpp"

#include <bit>

namespace zks::merkle {
namespace {

// A level with more nodes than this fills the device, so that no threads should idle through the levels above it.
constexpr size_t kNodesForOwnLaunch = 1 << 16;

size_t nodes_above(size_t nodes, uint32_t levels) { return ceil_div(nodes, pow2(levels)); }

// The tree would keep such memory pinned after its owner has taken it back.
void check_not_pinned_in_place(poly::Matrices matrices) {
  const poly::Operand all("matrices", matrices);
  for (const Span* part : all.spans) {
    const Allocation* allocation = part->allocation();
    if (allocation != nullptr && allocation->is_foreign() && allocation->kind() == MemoryKind::kPinned)
      fail(Status::kInvalidArgument,
           "a tree cannot keep the caller's own pinned memory: copy the matrices to a device");
  }
}

}  // namespace

void Scheme::check() const {
  compression.check_compresses();
  if (sponge.field() == compression.field() && sponge.digest_bytes() == compression.digest_bytes()) return;
  fail(Status::kInvalidArgument, "the sponge has digests of ", sponge.shape().digest_length, " ",
       entry_of(sponge.field()).name, " elements, but the compression of ", compression.shape().digest_length, " ",
       entry_of(compression.field()).name, " elements");
}

Forest::Forest(Stream& stream, size_t digest_bytes, Interval base, uint32_t lowest, uint32_t highest, size_t spare)
    : stream_(&stream), digest_bytes_(digest_bytes), base_(base), lowest_(lowest), highest_(highest) {
  digests_ = allocate_between_steps(stream, (position(highest + 1) + spare) * digest_bytes);
}

Interval Forest::nodes(uint32_t level) const {
  return {base_.begin >> (level - lowest_), nodes_above(base_.size, level - lowest_)};
}

size_t Forest::position(uint32_t level) const {
  size_t before = 0;
  for (uint32_t below = lowest_; below < level; ++below) before += nodes(below).size;
  return before;
}

Span Forest::levels(uint32_t first, uint32_t last) const {
  return digests_.slice(position(first) * digest_bytes_, (position(last + 1) - position(first)) * digest_bytes_);
}

Tree::Tree(const Scheme& scheme, FieldId column_field, poly::Matrices matrices, RowDigests row_digests)
    : column_field_(column_field), digest_bytes_(scheme.sponge.digest_bytes()) {
  const TraceRange trace("zks::merkle::tree");
  scheme.check();
  scheme.sponge.check_absorbs(column_field);
  check_not_pinned_in_place(matrices);
  const poly::Operands operands({}, {{"matrices", matrices}});
  streams_ = operands.streams();
  bands_ = poly::bands_of(operands, matrices, element_bytes(column_field), "matrices");
  std::map<size_t, poly::Bands> by_height;
  for (const poly::Band& band : bands_) by_height[band.height()].push_back(band);
  height_ = by_height.rbegin()->first;
  const uint32_t cap_level = ceil_log2(height_) - std::min(scheme.cap_height, ceil_log2(height_));
  check_heights(cap_level);
  plant(cap_level);

  for (const auto& [height, bands] : by_height) {
    if (!row_digests.contains(height)) row_digests[height] = hash::digests_of(scheme.sponge, column_field, bands);
  }
  const Forest& top = forests_.back();
  std::vector<Span> below_top = row_digests.at(height_);
  if (forests_.size() > 1) {
    const auto subtrees = std::span(forests_).first(forests_.size() - 1);
    std::vector<Span> leaves;
    for (const Forest& forest : subtrees) leaves.push_back(forest.levels(0, 0));
    redistribute({leaves}, {below_top});
    below_top.clear();
    for (const Forest& forest : subtrees) {
      grow(forest, scheme.compression, row_digests);
      below_top.push_back(forest.levels(forest.highest(), forest.highest()));
    }
  }
  redistribute({{top.levels(top.lowest(), top.lowest())}}, {below_top});
  grow(top, scheme.compression, row_digests);
  fill(top.stream(), top.digests().from(top.position(cap_level + 1) * digest_bytes_), 0);
}

void Tree::check_heights(uint32_t cap_level) const {
  for (const poly::Band& band : bands_) {
    if (band.height() != nodes_above(height_, level_of(band))) {
      fail(Status::kLengthMismatch, "column ", band.columns.begin, " has ", band.height(), " rows, but halving ",
           height_, " and rounding up gives ", nodes_above(height_, level_of(band)));
    }
    if (level_of(band) > cap_level) {
      fail(Status::kInvalidArgument, "column ", band.columns.begin, " has ", band.height(),
           " rows, so a cap with more digests than that would not commit to it: lower cap_height");
    }
  }
}

// The subtrees are as large as leaves one for each shard of the rows, and each goes to the shard with its first row.
void Tree::plant(uint32_t cap_level) {
  const std::vector<poly::Panel>& shards = std::ranges::find(bands_, height_, &poly::Band::height)->panels;
  const uint32_t split_level =
      shards.size() == 1 ? 0 : std::min<uint32_t>(std::bit_width(height_ / shards.size()) - 1, cap_level);
  for (const poly::Panel& shard : shards) {
    const size_t begin = round_up(shard.rows.begin, pow2(split_level));
    const size_t end = std::min(round_up(shard.rows.end(), pow2(split_level)), height_);
    if (split_level > 0 && begin < end)
      forests_.emplace_back(*shard.stream, digest_bytes_, Interval{begin, end - begin}, 0, split_level);
  }
  const size_t cap_padding = pow2(ceil_log2(height_) - cap_level) - nodes_above(height_, cap_level);
  forests_.emplace_back(*shards[0].stream, digest_bytes_, Interval{0, nodes_above(height_, split_level)}, split_level,
                        cap_level, cap_padding);
}

void Tree::grow(const Forest& forest, const hash::Hash& compression, const RowDigests& row_digests) const {
  const auto rows_at = [&](uint32_t level) { return row_digests.find(nodes_above(height_, level)); };
  for (uint32_t level = forest.lowest(); level < forest.highest();) {
    const size_t children = forest.nodes(level).size;
    const uint32_t most = children > kNodesForOwnLaunch ? 1 : hash::CompressPass::kMaxLevels;
    uint32_t last = level + 1;
    while (last < std::min(level + most, forest.highest()) && rows_at(last) == row_digests.end()) ++last;
    Span injected;
    if (const auto rows = rows_at(last); rows != row_digests.end()) {
      const Interval nodes = forest.nodes(last);
      injected = range_on(forest.stream(), rows->second, {nodes.begin * digest_bytes_, nodes.size * digest_bytes_},
                          element_bytes(compression.field()));
    }
    Op op(forest.stream(), length_for(children * digest_bytes_));
    compression.permutation().launch(op, hash::CompressPass{.children = op.read(forest.levels(level, level)),
                                                            .child_count = children,
                                                            .digest_length = compression.shape().digest_length,
                                                            .levels = last - level,
                                                            .parents = op.write(forest.levels(level + 1, last)),
                                                            .injected = op.read(injected)});
    level = last;
  }
}

void Tree::copy_cap(const Span& cap) const {
  check_same_length(count_elements(cap, digest_bytes_, "cap"), "cap", cap_length(), "that of the tree");
  const Forest& top = forests_.back();
  copy(top.stream(), cap, top.digests().from(top.position(top.highest()) * digest_bytes_));
}

}  // namespace zks::merkle
