// Expressions over columns, evaluated on every row in one pass.
#pragma once

#include <list>
#include <mutex>

#include "ops/expression/pass.hpp"

namespace zks::expression {

// A checked graph, with its programs for the latest signatures that it was used with. Thread-safe.
class Expression {
 public:
  explicit Expression(Graph graph);

  const Graph& graph() const { return graph_; }
  std::shared_ptr<const Program> program_for(const Signature& signature) const;

 private:
  Graph graph_;
  mutable std::mutex mutex_;
  // Most recently used first.
  mutable std::list<std::pair<Signature, std::shared_ptr<const Program>>> programs_;
};

// What the nodes read. It may lie in any memory.
struct Inputs {
  // Their columns are numbered one after another.
  std::span<const Matrix> matrices;
  Span challenges;
  // The rows' points, if a node reads them.
  std::optional<Domain> domain;
  Order order = Order::kNatural;
  // The rows in one unit of rotation.
  size_t rotation_step = 1;
};

// Writes a column for each output of the graph. The first matrix says how many rows there are and which streams work on
// them; the others must be sharded as it is.
void evaluate(const Expression& expression, std::span<const Matrix> outputs, const Inputs& inputs);

// The steps that a sumcheck round shares with it.
std::vector<Shape> shapes_of(std::span<const Matrix> matrices, FieldId field, const char* name);
// Fails unless the inputs have what the program reads, on a pass of this many rows, naming a node that they fail.
void check_inputs(const Graph& graph, const Program& program, const Inputs& inputs, size_t rows);

}  // namespace zks::expression
