// Graphs for the tests, columns on the host, and a plain evaluation of the one on the other by the oracle.
#pragma once

#include "ops/multilinear/multilinear.hpp"
#include "support/rig.hpp"

namespace zks::test::graphs {

using expression::Expression;
using expression::Graph;
using expression::Matrix;
using expression::Node;
using expression::NodeKind;

inline constexpr FieldId kBabyBearExt4{55};

// Each method adds a node and returns its position.
struct GraphBuilder {
  FieldId field;
  std::vector<Node> nodes;
  std::vector<Element> constants;

  uint32_t add(Node node);
  uint32_t add(NodeKind kind, uint32_t a, uint32_t b = 0, uint32_t c = 0) { return add({kind, {a, b, c}}); }
  uint32_t column(uint32_t index, int32_t rotation = 0) { return add({NodeKind::kColumn, {}, index, rotation}); }
  uint32_t challenge(uint32_t index) { return add({NodeKind::kChallenge, {}, index}); }
  uint32_t constant(const Element& value);

  Graph graph(std::vector<uint32_t> outputs) const { return {field, nodes, constants, std::move(outputs)}; }
};

struct GraphRecipe {
  size_t operations;
  uint32_t columns;
  uint32_t challenges;
  size_t outputs;
  // Zero among them, if the graph may read the row itself.
  std::vector<int32_t> rotations = {0};
  bool reads_point = false;
};

// Its nodes are shuffled, so that operands come before and after their users. Some values live long, and the last
// output is a chain of folds.
Graph random_graph(FieldId field, uint64_t seed, const GraphRecipe& recipe);

// Each column is in natural order.
struct HostMatrix {
  FieldId field;
  Matrix::Layout layout;
  std::vector<Data> columns;

  // Uniform, but for some zeros and, in Goldilocks, values above p.
  static HostMatrix random(FieldId field, uint64_t seed, size_t rows, Matrix::Layout layout = {});

  // In even shards. With a height in its layout, it gets a second half that must not be read.
  Matrix upload_to(StreamSet streams, Order order = Order::kNatural) const;
};

// Uninitialised, in even shards.
Matrix allocate_matrix(StreamSet streams, FieldId field, size_t rows, Matrix::Layout layout = {});
// In natural order.
std::vector<Data> download_columns(const Matrix& matrix, Order order = Order::kNatural);

Data repeated(const Data& data, size_t times);
// Elements of `from` as those of `to`, which is the same field or its extension.
Data lifted(FieldId to, FieldId from, const Data& elements);
// All columns as elements of `field`, with periodic ones repeated to this many rows.
std::vector<Data> plain_columns(FieldId field, std::span<const HostMatrix> matrices, size_t rows);

struct PlainInputs {
  size_t rows;
  // All of these are elements of the graph's field, in natural order.
  std::vector<Data> columns;
  Data challenges;
  Data points;
  size_t rotation_step = 1;
};

// One column for each output, computed node by node.
std::vector<Data> reference_evaluation(const Graph& graph, const PlainInputs& inputs);

}  // namespace zks::test::graphs
