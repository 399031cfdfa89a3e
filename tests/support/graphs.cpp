#include "support/graphs.hpp"

#include <numeric>

#include "ops/numbers/field_table.hpp"

namespace zks::test::graphs {
namespace {

using enum OracleOp;

// Of an element of a dense matrix, in elements.
size_t position(Matrix::Layout layout, size_t rows, size_t row, size_t column) {
  return layout.major == Major::kRow ? row * layout.width + column : column * rows + row;
}

std::vector<uint32_t> random_leaves(GraphBuilder& builder, uint64_t seed, const GraphRecipe& recipe) {
  const FieldId field = builder.field;
  const FieldId base = entry_of(field).base;
  std::vector<uint32_t> leaves{builder.constant({}), builder.constant(table_for<FieldTable>(field).from_u64(1)),
                               builder.constant(element_at(field, random_elements(field, seed, 1), 0)),
                               builder.constant(element_at(base, random_elements(base, seed + 1, 1), 0))};
  for (uint32_t i = 0; i < recipe.challenges; ++i) leaves.push_back(builder.challenge(i));
  if (recipe.reads_point) leaves.push_back(builder.add({NodeKind::kPoint}));
  return leaves;
}

void shuffle(std::vector<Node>& nodes, std::vector<uint32_t>& outputs, std::mt19937_64& random) {
  std::vector<uint32_t> places(nodes.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::shuffle(places, random);
  std::vector<Node> moved(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    moved[places[i]] = nodes[i];
    for (uint32_t& operand : moved[places[i]].operands) operand = places[operand];
  }
  for (uint32_t& output : outputs) output = places[output];
  nodes = std::move(moved);
}

}  // namespace

uint32_t GraphBuilder::add(Node node) {
  nodes.push_back(node);
  return nodes.size() - 1;
}

uint32_t GraphBuilder::constant(const Element& value) {
  constants.push_back(value);
  return add({NodeKind::kConstant, {}, static_cast<uint32_t>(constants.size() - 1)});
}

Graph random_graph(FieldId field, uint64_t seed, const GraphRecipe& recipe) {
  std::mt19937_64 random(seed);
  GraphBuilder builder{field};
  const std::vector<uint32_t> leaves = random_leaves(builder, seed, recipe);
  const auto any_of = [&](const auto& list) { return list[random() % list.size()]; };
  std::vector<uint32_t> made{leaves[0]};
  const auto operand = [&] {
    const size_t choice = random() % 8;
    if (choice < 4) return builder.column(random() % recipe.columns, any_of(recipe.rotations));
    return choice == 4   ? any_of(leaves)
           : choice == 5 ? any_of(made)
                         : made[made.size() - 1 - random() % 2 % made.size()];
  };
  constexpr std::array kKinds{NodeKind::kAdd,      NodeKind::kAdd,      NodeKind::kSubtract, NodeKind::kSubtract,
                              NodeKind::kMultiply, NodeKind::kMultiply, NodeKind::kNegate,   NodeKind::kFold};
  for (size_t i = 0; i < recipe.operations; ++i) {
    // Now and then, something that no row changes.
    const bool is_uniform = random() % 16 == 0;
    Node node{any_of(kKinds)};
    for (uint32_t& input : node.operands) input = is_uniform ? any_of(leaves) : operand();
    made.push_back(builder.add(node));
  }
  std::vector<uint32_t> outputs;
  while (outputs.size() + 1 < recipe.outputs) outputs.push_back(operand());
  const uint32_t factor = builder.challenge(recipe.challenges - 1);
  uint32_t total = made.back();
  for (size_t i = 0; i < made.size(); i += 1 + random() % 3)
    total = builder.add(NodeKind::kFold, total, made[i], factor);
  outputs.push_back(total);
  shuffle(builder.nodes, outputs, random);
  return builder.graph(outputs);
}

HostMatrix HostMatrix::random(FieldId field, uint64_t seed, size_t rows, Matrix::Layout layout) {
  const size_t bytes = element_bytes(field);
  Data all = random_elements(field, seed, rows * layout.width);
  for (size_t i = seed % 7; i < rows * layout.width; i += 23)
    std::fill_n(&all[i * bytes], bytes, entry_of(field).base == kGoldilocks && i % 2 == 0 ? 0xff : 0);
  HostMatrix matrix{field, layout};
  for (size_t i = 0; i < layout.width; ++i) matrix.columns.push_back(part(all, i * rows * bytes, rows * bytes));
  return matrix;
}

Matrix HostMatrix::upload_to(StreamSet streams, Order order) const {
  const size_t bytes = element_bytes(field);
  std::vector<Data> stored;
  for (const Data& column : columns) stored.push_back(order == Order::kNatural ? column : bit_reversed(column, bytes));
  Matrix matrix = allocate_matrix(streams, field, stored[0].size() / bytes + layout.height, layout);
  for (const auto& [span, rows, stored_rows] : matrix.parts()) {
    Data dense(span.size(), 1);
    for (size_t column = 0; column < layout.width; ++column) {
      for (size_t row = 0; row < rows.size; ++row)
        memcpy(&dense[position(layout, stored_rows, row, column) * bytes], &stored[column][(rows.begin + row) * bytes],
               bytes);
    }
    copy(span.allocation()->home(), span, host(dense));
  }
  return matrix;
}

Matrix allocate_matrix(StreamSet streams, FieldId field, size_t rows, Matrix::Layout layout) {
  return {field, even_shards(streams, rows, layout.width * element_bytes(field)), layout};
}

std::vector<Data> download_columns(const Matrix& matrix, Order order) {
  const size_t bytes = matrix.element_bytes();
  std::vector<Data> columns(matrix.width(), Data(matrix.rows() * bytes));
  for (const auto& [span, rows, stored_rows] : matrix.parts()) {
    const Data dense = download(span);
    for (size_t column = 0; column < matrix.width(); ++column) {
      for (size_t row = 0; row < rows.size; ++row) {
        memcpy(&columns[column][(rows.begin + row) * bytes],
               &dense[position({matrix.width(), matrix.major()}, stored_rows, row, column) * bytes], bytes);
      }
    }
  }
  for (Data& column : columns) column = order == Order::kNatural ? column : bit_reversed(column, bytes);
  return columns;
}

Data repeated(const Data& data, size_t times) {
  Data all(data.size() * times);
  for (size_t i = 0; i < all.size(); i += data.size()) memcpy(&all[i], data.data(), data.size());
  return all;
}

Data lifted(FieldId to, FieldId from, const Data& elements) {
  const size_t bytes = element_bytes(from);
  const size_t room = element_bytes(to);
  Data wide(elements.size() / bytes * room);
  for (size_t i = 0; i < elements.size() / bytes; ++i) memcpy(&wide[i * room], &elements[i * bytes], bytes);
  return wide;
}

std::vector<Data> plain_columns(FieldId field, std::span<const HostMatrix> matrices, size_t rows) {
  std::vector<Data> columns;
  for (const HostMatrix& matrix : matrices) {
    for (const Data& stored : matrix.columns) {
      const Data column = lifted(field, matrix.field, stored);
      const Data full = repeated(column, rows * element_bytes(field) / column.size());
      // Adding zero makes it canonical.
      columns.push_back(reference_map(field, OracleAdd, full, Data(full.size())));
    }
  }
  return columns;
}

std::vector<Data> reference_evaluation(const Graph& graph, const PlainInputs& inputs) {
  const FieldId field = graph.field();
  const size_t bytes = element_bytes(field);
  std::vector<Data> values(graph.nodes().size());
  const auto value_of = [&](const Node& node) {
    const auto operand = [&](size_t i) -> const Data& { return values[node.operands[i]]; };
    switch (node.kind) {
      case NodeKind::kColumn: {
        Data column = inputs.columns[node.index];
        const auto rows = static_cast<__int128>(inputs.rows);
        const __int128 moved = (static_cast<__int128>(node.rotation) * inputs.rotation_step % rows + rows) % rows;
        const size_t first = static_cast<size_t>(moved) * bytes;
        return joined({part(column, first, column.size() - first), part(column, 0, first)});
      }
      case NodeKind::kConstant:
        return repeated(bytes_of(field, graph.constants()[node.index]), inputs.rows);
      case NodeKind::kChallenge:
        return repeated(part(inputs.challenges, node.index * bytes, bytes), inputs.rows);
      case NodeKind::kPoint:
        return inputs.points;
      case NodeKind::kNegate:
        return reference_map(field, OracleSub, Data(inputs.rows * bytes), operand(0));
      case NodeKind::kAdd:
        return reference_map(field, OracleAdd, operand(0), operand(1));
      case NodeKind::kSubtract:
        return reference_map(field, OracleSub, operand(0), operand(1));
      case NodeKind::kMultiply:
        return reference_map(field, OracleMul, operand(0), operand(1));
      default:
        return reference_map(field, OracleAdd, reference_map(field, OracleMul, operand(0), operand(2)), operand(1));
    }
  };
  for (const uint32_t node : graph.order()) values[node] = value_of(graph.nodes()[node]);
  std::vector<Data> outputs;
  for (const uint32_t output : graph.outputs()) outputs.push_back(values[output]);
  return outputs;
}

}  // namespace zks::test::graphs
