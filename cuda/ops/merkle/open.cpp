// Each device picks the rows and digests that it has, and the host puts them in their places.
#include "ops/merkle/gather.hpp"
#include "ops/merkle/tree.hpp"
#include "ops/polynomial/constants.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::merkle {
namespace {

struct Node {
  uint32_t level;
  size_t index;
};

std::vector<Node> whole_paths(std::span<const size_t> indexes, uint32_t length) {
  std::vector<Node> siblings;
  for (const size_t index : indexes) {
    for (uint32_t level = 0; level < length; ++level) siblings.push_back({level, (index >> level) ^ 1});
  }
  return siblings;
}

std::vector<Node> pruned_paths(std::span<const size_t> indexes, uint32_t length) {
  std::vector<Node> siblings;
  std::vector<size_t> known(indexes.begin(), indexes.end());
  std::ranges::sort(known);
  for (uint32_t level = 0; level < length; ++level) {
    known.erase(std::ranges::unique(known).begin(), known.end());
    for (const size_t index : known) {
      if (!std::ranges::binary_search(known, index ^ 1)) siblings.push_back({level, index ^ 1});
    }
    for (size_t& index : known) index /= 2;
  }
  return siblings;
}

// Some rows of one panel, and where each goes on the host.
struct Picks {
  poly::Panel panel;
  size_t element_bytes;
  std::vector<uint64_t> rows;
  std::vector<std::byte*> places;

  size_t row_bytes() const { return panel.columns * element_bytes; }

  // Into scratch.
  Span gather() const {
    const Span wanted = poly::copy_of(*panel.stream, poly::on_host(rows));
    Span picked = Span::allocate(*panel.stream, rows.size() * row_bytes());
    Op op(*panel.stream, Length::kShort);
    op.for_each(picked.size() / sizeof(uint32_t),
                GatherRows{.out = op.write<uint32_t>(picked),
                           .panel = panel.read(op),
                           .rows = op.read<uint64_t>(wanted),
                           .element_words = static_cast<uint32_t>(element_bytes / sizeof(uint32_t))});
    return picked;
  }

  void deliver(const Span& picked) const {
    const std::vector<std::byte> bytes(picked.size());
    copy(*panel.stream, poly::on_host(bytes), picked);
    for (size_t i = 0; i < places.size(); ++i) std::memcpy(places[i], &bytes[i * row_bytes()], row_bytes());
  }
};

// The partner of a level's odd last node is in no forest, and stays zero.
Picks pick_digests(const Forest& forest, std::span<const Node> nodes, size_t digest_bytes, std::byte* out) {
  Picks picks{{.stream = &forest.stream(), .columns = 1, .spans = {forest.digests()}, .row_stride = digest_bytes},
              digest_bytes};
  for (const auto& [level, index] : nodes) {
    if (forest.lowest() <= level && level < forest.highest() && forest.nodes(level).contains(index)) {
      picks.rows.push_back(forest.position(level) + index - forest.nodes(level).begin);
      picks.places.push_back(out);
    }
    out += digest_bytes;
  }
  return picks;
}

}  // namespace

size_t Tree::open(std::span<const size_t> indexes, const Span& rows, const Span& siblings, Paths paths) const {
  const TraceRange trace("zks::merkle::open");
  const size_t bytes = element_bytes(column_field_);
  check_same_length(count_elements(rows, bytes, "rows"), "rows", checked_product(indexes.size(), width(), "rows"),
                    "a row of all matrices for each index");
  check_same_length(count_elements(siblings, digest_bytes_, "siblings"), "siblings", indexes.size() * path_length(),
                    "a whole path for each index");
  check_disjoint(rows, "rows", siblings, "siblings");
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (indexes[i] >= height_)
      fail(Status::kInvalidArgument, "indexes[", i, "] is ", indexes[i], ", but the tree has ", height_, " rows");
  }
  const std::vector<Node> nodes = (paths == Paths::kWhole ? whole_paths : pruned_paths)(indexes, path_length());
  std::vector<std::byte> opened(rows.size());
  std::vector<std::byte> digests(nodes.size() * digest_bytes_);

  Workspace workspace(streams_);
  const auto gathered = workspace.reserve(0, [&] {
    std::vector<std::pair<Picks, Span>> all;
    const auto start = [&](const Picks& picks) {
      if (!picks.rows.empty()) all.emplace_back(picks, picks.gather());
    };
    for (const poly::Band& band : poly::prepared(bands_)) {
      for (const poly::Panel& panel : band.panels) {
        Picks picks{panel, bytes};
        for (size_t i = 0; i < indexes.size(); ++i) {
          const size_t row = indexes[i] >> level_of(band);
          if (!panel.rows.contains(row)) continue;
          picks.rows.push_back(row - panel.rows.begin);
          picks.places.push_back(&opened[(i * width() + band.columns.begin) * bytes]);
        }
        start(picks);
      }
    }
    for (const Forest& forest : forests_) start(pick_digests(forest, nodes, digest_bytes_, digests.data()));
    return all;
  });
  for (const auto& [picks, picked] : gathered) picks.deliver(picked);
  Stream& lead = forests_.back().stream();
  copy(lead, rows, poly::on_host(opened));
  copy(lead, siblings.slice(0, digests.size()), poly::on_host(digests));
  return nodes.size();
}

}  // namespace zks::merkle
