// A graph compiled for matrices of given widths and fields. It depends on no length, layout, order or device.
#pragma once

#include <compare>
#include <optional>
#include <string>

#include "distribute/partition.hpp"
#include "ops/expression/emit.hpp"
#include "ops/expression/graph.hpp"

namespace zks::expression {

struct Shape {
  uint32_t width;
  bool is_wide;
  bool is_periodic;

  auto operator<=>(const Shape&) const = default;
};

// Columns are numbered through the matrices of each list.
struct Signature {
  std::vector<Shape> inputs;
  std::vector<Shape> outputs;
  // If not zero, the program is a sumcheck round and writes no column. A row is then a pair of rows of the inputs, the
  // "rotations" 0 and 1, and sum k * points + t is of output k at the point t of the line through them.
  uint32_t points = 0;

  auto operator<=>(const Signature&) const = default;
};

// Neighbouring columns of one matrix at one rotation, which make one view.
struct Read {
  uint32_t matrix;
  int32_t rotation;
  Interval columns;
  // One that reads them, for messages.
  uint32_t node;
};

struct Program {
  // No other has it, so it can name the program in a device's cache.
  uint64_t id;
  FieldId field;
  std::vector<Read> reads;
  // As they lie on a device.
  std::vector<std::byte> constants;
  // Runs once, on one row, and writes `uniforms` values.
  Routine prologue;
  size_t uniforms;
  Routine body;
  // Empty, or the body again as routines for some of the outputs each. Where rows are too few to fill a device, those
  // run side by side.
  std::vector<Routine> strands;
  // A node that reads the challenge of the highest index, and one that reads the domain point.
  std::optional<uint32_t> last_challenge;
  std::optional<uint32_t> point;
};

// Fails if the graph does not fit the signature, naming the node.
Program compile(const Graph& graph, const Signature& signature);

}  // namespace zks::expression
