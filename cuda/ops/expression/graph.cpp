#include "ops/expression/graph.hpp"

#include <algorithm>

#include "ops/numbers/field_table.hpp"

namespace zks::expression {

std::span<const uint32_t> Node::inputs() const {
  if (kind < NodeKind::kNegate) return {};
  return std::span(operands).first(kind == NodeKind::kNegate ? 1 : kind == NodeKind::kFold ? 3 : 2);
}

Graph::Graph(FieldId field, std::vector<Node> nodes, std::vector<Element> constants, std::vector<uint32_t> outputs)
    : field_(field), nodes_(std::move(nodes)), constants_(std::move(constants)), outputs_(std::move(outputs)) {
  if (nodes_.size() > kMaxNodes) fail(Status::kUnsupported, "a graph has at most 2^24 nodes, not ", nodes_.size());
  if (outputs_.empty()) fail(Status::kInvalidArgument, "outputs is empty: name at least one node");
  const FieldTable& numbers = table_for<FieldTable>(field);
  for (size_t i = 0; i < constants_.size(); ++i)
    constants_[i] = numbers.checked(constants_[i], ("constant " + std::to_string(i)).c_str());
  check_names();
  sort();
  find_degree();
}

void Graph::check_names() const {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    for (const uint32_t operand : node.inputs()) {
      if (operand < nodes_.size()) continue;
      fail(Status::kInvalidArgument, "node ", i, " has the operand ", operand, ", but there are only ", nodes_.size(),
           " nodes");
    }
    if (node.kind == NodeKind::kConstant && node.index >= constants_.size()) {
      fail(Status::kInvalidArgument, "node ", i, " reads constant ", node.index, ", but there are only ",
           constants_.size(), " constants");
    }
    if (node.kind != NodeKind::kColumn && node.rotation != 0)
      fail(Status::kInvalidArgument, "node ", i, " has the rotation ", node.rotation, ", but only a column has one");
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i] < nodes_.size()) continue;
    fail(Status::kInvalidArgument, "output ", i, " is node ", outputs_[i], ", but there are only ", nodes_.size(),
         " nodes");
  }
}

// Depth first, with a stack of its own, since a chain may be as long as the graph.
void Graph::sort() {
  enum class State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(nodes_.size(), State::kNew);
  std::vector<uint32_t> path;
  const auto visit = [&](uint32_t start) {
    if (states[start] == State::kNew) path.push_back(start);
    while (!path.empty()) {
      const uint32_t node = path.back();
      states[node] = State::kOpen;
      const std::span<const uint32_t> inputs = nodes_[node].inputs();
      const auto next = std::ranges::find_if(inputs, [&](uint32_t input) { return states[input] != State::kDone; });
      if (next == inputs.end()) {
        states[node] = State::kDone;
        order_.push_back(node);
        path.pop_back();
      } else if (states[*next] == State::kOpen) {
        fail(Status::kInvalidArgument, "node ", node, " is in a cycle: its operand, node ", *next, ", depends on it");
      } else {
        path.push_back(*next);
      }
    }
  };
  std::ranges::for_each(outputs_, visit);
  const size_t needed = order_.size();
  // A cycle among the others is a mistake too.
  for (uint32_t node = 0; node < nodes_.size(); ++node) visit(node);
  order_.resize(needed);
}

void Graph::find_degree() {
  std::vector<uint64_t> degrees(nodes_.size());
  for (const uint32_t id : order_) {
    const Node& node = nodes_[id];
    const auto of = [&](size_t i) { return i < node.inputs().size() ? degrees[node.operands[i]] : 0; };
    const uint64_t degree = node.kind == NodeKind::kColumn     ? 1
                            : node.kind == NodeKind::kMultiply ? of(0) + of(1)
                                                               : std::max(of(0) + of(2), of(1));
    degrees[id] = std::min<uint64_t>(degree, UINT32_MAX);
  }
  for (const uint32_t output : outputs_) degree_ = std::max<uint32_t>(degree_, degrees[output]);
}

}  // namespace zks::expression
