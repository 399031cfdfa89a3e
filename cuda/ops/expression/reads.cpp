#include "ops/expression/reads.hpp"

#include <tuple>

namespace zks::expression {
namespace {

// The most unread columns in a row that a view may have.
constexpr size_t kLargestGap = 8;

auto key_of(const Read& read) { return std::tuple(read.matrix, read.rotation, read.columns.begin); }

}  // namespace

ColumnNumbers::ColumnNumbers(std::span<const Shape> shapes) {
  for (const Shape& shape : shapes) starts_.push_back(starts_.back() + shape.width);
}

ColumnPlace ColumnNumbers::place_of(uint32_t number) const {
  const auto start = std::ranges::upper_bound(starts_, number) - 1;
  return {static_cast<uint32_t>(start - starts_.begin()), static_cast<uint32_t>(number - *start)};
}

Reads::Reads(const Graph& graph, const Signature& signature) : signature_(signature), numbers_(signature.inputs) {
  std::vector<Read> singles;
  for (const uint32_t id : graph.order()) {
    const Node& node = graph.nodes()[id];
    if (node.kind != NodeKind::kColumn) continue;
    if (node.index >= numbers_.count()) {
      fail(Status::kInvalidArgument, "node ", id, " reads column ", node.index, ", but the inputs have only ",
           numbers_.count(), " columns");
    }
    if (signature.points != 0 && node.rotation != 0)
      fail(Status::kInvalidArgument, "node ", id, " has the rotation ", node.rotation, ", but a sumcheck has none");
    const auto [matrix, column] = numbers_.place_of(node.index);
    singles.push_back({matrix, node.rotation, {column, 1}, id});
    if (signature.points != 0) singles.push_back({matrix, 1, {column, 1}, id});
  }
  std::ranges::sort(singles, {}, key_of);
  for (const Read& single : singles) {
    Read* last = reads_.empty() ? nullptr : &reads_.back();
    if (last != nullptr && last->matrix == single.matrix && last->rotation == single.rotation &&
        single.columns.begin <= last->columns.end() + kLargestGap) {
      last->columns.size = single.columns.end() - last->columns.begin;
    } else {
      reads_.push_back(single);
    }
  }
}

ValueId Reads::leaf(Values& values, uint32_t number, int32_t rotation) const {
  const auto [matrix, column] = numbers_.place_of(number);
  const auto read = std::ranges::upper_bound(reads_, key_of({matrix, rotation, {column, 1}}), {}, key_of) - 1;
  const Shape& shape = signature_.inputs[matrix];
  // Neither row of a sumcheck's pair wraps around.
  const bool is_mapped = shape.is_periodic || (rotation != 0 && signature_.points == 0);
  return values.leaf(is_mapped ? Place::kMappedColumn : Place::kColumn, kFirstColumnView + (read - reads_.begin()),
                     column - read->columns.begin, shape.is_wide);
}

}  // namespace zks::expression
