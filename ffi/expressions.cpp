// Expressions and multilinear steps.
#include "column_arguments.hpp"
#include "ops/multilinear/multilinear.hpp"

using namespace zks;
using namespace zks::ffi;
using namespace zks::expression;

namespace {

std::vector<Node> nodes_of(const zks_graph& graph) {
  std::vector<Node> nodes;
  for (const zks_node& node : array(graph.nodes, graph.node_count, "graph->nodes")) {
    if (node.kind > ZKS_NODE_FOLD)
      fail(Status::kInvalidArgument, "node ", nodes.size(), " has the unknown kind ", node.kind);
    nodes.push_back({.kind = static_cast<NodeKind>(node.kind),
                     .operands = {node.operands[0], node.operands[1], node.operands[2]},
                     .index = node.index,
                     .rotation = node.rotation});
  }
  return nodes;
}

std::vector<Element> constants_of(const zks_graph& graph) {
  const size_t bytes = element_bytes(FieldId{graph.field});
  const Span stored = span_of(graph.constants, "graph->constants");
  if (stored.allocation() != nullptr) fail(Status::kInvalidArgument, "graph->constants must be ordinary host memory");
  std::vector<Element> constants(count_elements(stored, bytes, "graph->constants"));
  for (size_t i = 0; i < constants.size(); ++i) std::memcpy(constants[i].limbs, stored.address() + i * bytes, bytes);
  return constants;
}

using Matrices = std::vector<expression::Matrix>;

// The backend's matrices are sharded by rows, so one that is sharded by columns becomes several.
void append(Matrices& matrices, const zks_typed_matrix& typed, const char* list, size_t index) {
  const std::string name = list + ('[' + std::to_string(index) + ']');
  const zks_poly_matrix& matrix = typed.matrix;
  const std::vector<Span> parts = spans_of(matrix.parts, name.c_str());
  const expression::Matrix::Layout layout{.width = matrix.width,
                                          .major = choice<Major::kRow>(matrix.major, "a matrix's major"),
                                          .height = matrix.height,
                                          .is_periodic = choice<true>(typed.repetition, "a matrix's repetition")};
  if (choice<ZKS_SPLIT_BY_COLUMNS>(matrix.split, "a matrix's split") == ZKS_SPLIT_BY_ROWS) {
    matrices.emplace_back(FieldId{typed.field}, parts, layout, name);
  } else {
    std::ranges::move(split_by_columns(FieldId{typed.field}, parts, layout, name), std::back_inserter(matrices));
  }
}

Matrices matrices_of(zks_typed_columns columns, const char* name) {
  Matrices matrices;
  size_t index = 0;
  for (const zks_typed_matrix& matrix : array(columns.matrices, columns.count, name))
    append(matrices, matrix, name, index++);
  return matrices;
}

Matrices matrices_of(zks_poly_columns columns, zks_field field, const char* name) {
  Matrices matrices;
  size_t index = 0;
  for (const zks_poly_matrix& matrix : array(columns.matrices, columns.count, name))
    append(matrices, {matrix, field, ZKS_ROWS_ONCE}, name, index++);
  return matrices;
}

std::optional<Domain> domain_of(const zks_ntt_plan* pointer, zks_order order) {
  if (pointer == nullptr) return std::nullopt;
  const zks_ntt_plan plan = read_struct(pointer, "request->domain");
  const Domain domain = planned_domain(plan);
  domain.check();
  if (plan.evaluation_order != order)
    fail(Status::kInvalidArgument, "the order of the rows is not the evaluation order of the domain's plan");
  return domain;
}

multilinear::FirstVariable first_variable_of(zks_first_variable first) {
  return choice<multilinear::FirstVariable::kHighestBit>(first, "request->first");
}

}  // namespace

zks_status zks_expression_create(const zks_graph* graph, zks_expression* expression, uint32_t* degree) {
  return call([&] {
    const zks_graph given = read_struct(graph, "graph");
    zks_expression& handle = required(expression, "expression");
    uint32_t& its_degree = required(degree, "degree");
    const std::span<const uint32_t> outputs = array(given.outputs, given.output_count, "graph->outputs");
    const auto made = std::make_shared<const Expression>(
        Graph(FieldId{given.field}, nodes_of(given), constants_of(given), {outputs.begin(), outputs.end()}));
    handle = ExpressionHandles::add(made);
    its_degree = made->graph().degree();
  });
}

zks_status zks_expression_destroy(zks_expression expression) {
  return call([&] { ExpressionHandles::remove(expression, "expression"); });
}

zks_status zks_expression_evaluate(zks_expression expression, const zks_expression_request* request) {
  return call([&] {
    const zks_expression_request given = read_struct(request, "request");
    const Matrices inputs = matrices_of(given.inputs, "inputs");
    evaluate(*ExpressionHandles::get(expression, "expression"), matrices_of(given.outputs, "outputs"),
             {.matrices = inputs,
              .challenges = span_of(given.challenges, "challenges"),
              .domain = domain_of(given.domain, given.order),
              .order = choice<Order::kBitReversed>(given.order, "request->order"),
              .rotation_step = given.rotation_step});
  });
}

zks_status zks_multilinear_eq(const zks_eq_request* request) {
  return call([&] {
    const zks_eq_request given = read_struct(request, "request");
    multilinear::write_eq_table(FieldId{given.field}, spans_of(given.table, "table"), span_of(given.point, "point"),
                                first_variable_of(given.first));
  });
}

zks_status zks_multilinear_bind(const zks_bind_request* request) {
  return call([&] {
    const zks_bind_request given = read_struct(request, "request");
    multilinear::bind(matrices_of(given.output, given.field, "output"),
                      matrices_of(given.input, given.column_field, "input"), span_of(given.value, "value"),
                      first_variable_of(given.first));
  });
}

zks_status zks_sumcheck_round(zks_expression expression, const zks_sumcheck_request* request) {
  return call([&] {
    const zks_sumcheck_request given = read_struct(request, "request");
    multilinear::sumcheck_round(*ExpressionHandles::get(expression, "expression"), span_of(given.sums, "sums"),
                                matrices_of(given.tables, "tables"), span_of(given.challenges, "challenges"),
                                first_variable_of(given.first));
  });
}
