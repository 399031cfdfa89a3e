// A caller's expressions: nodes that name each other by their positions in one list.
#pragma once

#include <vector>

#include "catalog/catalog.hpp"

namespace zks::expression {

// The values are those of zks_node_kind.
enum class NodeKind : uint8_t { kColumn, kConstant, kChallenge, kPoint, kNegate, kAdd, kSubtract, kMultiply, kFold };

struct Node {
  NodeKind kind;
  // A fold is operands[0] * operands[2] + operands[1].
  uint32_t operands[3] = {};
  // Of a column, a constant or a challenge.
  uint32_t index = 0;
  int32_t rotation = 0;

  // The operands that its kind has.
  std::span<const uint32_t> inputs() const;
};

// Has no cycle, and names only nodes and constants that exist.
class Graph {
 public:
  static constexpr size_t kMaxNodes = size_t{1} << 24;

  Graph(FieldId field, std::vector<Node> nodes, std::vector<Element> constants, std::vector<uint32_t> outputs);

  FieldId field() const { return field_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  // Canonical.
  const std::vector<Element>& constants() const { return constants_; }
  const std::vector<uint32_t>& outputs() const { return outputs_; }
  // The nodes that the outputs depend on, each after its operands.
  const std::vector<uint32_t>& order() const { return order_; }
  // The highest of the outputs' degrees in the columns, as written: terms that cancel count. At most UINT32_MAX.
  uint32_t degree() const { return degree_; }

 private:
  void check_names() const;
  void sort();
  void find_degree();

  FieldId field_;
  std::vector<Node> nodes_;
  std::vector<Element> constants_;
  std::vector<uint32_t> outputs_;
  std::vector<uint32_t> order_;
  uint32_t degree_ = 0;
};

}  // namespace zks::expression
