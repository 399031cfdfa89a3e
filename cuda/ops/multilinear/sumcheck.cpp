#include "ops/multilinear/pairs.hpp"

namespace zks::multilinear {
namespace {

using namespace expression;

// The program has a copy of the expression for each point.
constexpr size_t kMaxPoints = 64;

uint32_t count_points(const Graph& graph, const Span& sums) {
  const size_t count = count_elements(sums, element_bytes(graph.field()), "sums");
  const size_t outputs = graph.outputs().size();
  if (count == 0 || count % outputs != 0 || count / outputs > kMaxPoints) {
    fail(Status::kLengthMismatch, "sums has length ", count, ", but must have 1 to ", kMaxPoints,
         " values for each of the ", outputs, " outputs");
  }
  return static_cast<uint32_t>(count / outputs);
}

// No operand need be written on a device, so the call belongs to a rehearsal if any table does.
const Stream* rehearsed_home(std::span<const Matrix> tables) {
  for (const Matrix& table : tables) {
    for (const Matrix::Part& part : table.parts()) {
      const Allocation* allocation = part.span.allocation();
      if (allocation != nullptr && allocation->home().own_rehearsal()) return &allocation->home();
    }
  }
  return nullptr;
}

// Each shard of the first table takes as many pairs as it has, counted in the order of the pairs.
std::vector<Worker> workers_for_pairs(std::span<const Matrix> tables) {
  const Stream* rehearsed = rehearsed_home(tables);
  std::vector<Worker> workers = workers_of(tables[0], "the first table");
  for (Worker& worker : workers) {
    const size_t begin = ceil_div(worker.rows.begin, 2);
    worker.rows = {begin, ceil_div(worker.rows.end(), 2) - begin};
    if (rehearsed != nullptr) worker.stream = rehearsed->counterpart_of(*worker.stream);
  }
  std::erase_if(workers, [](const Worker& worker) { return worker.rows.size == 0; });
  return workers;
}

}  // namespace

void sumcheck_round(const Expression& expression, const Span& sums, std::span<const Matrix> tables,
                    const Span& challenges, FirstVariable first) {
  const TraceRange trace("zks::multilinear::sumcheck_round");
  const Graph& graph = expression.graph();
  if (tables.empty()) fail(Status::kInvalidArgument, "tables is empty, but a sumcheck needs at least one");
  const std::shared_ptr<const Program> program = expression.program_for(
      {.inputs = shapes_of(tables, graph.field(), "a table"), .points = count_points(graph, sums)});
  if (program->point)
    fail(Status::kInvalidArgument, "node ", *program->point, " reads the domain point, but a sumcheck has none");
  check_has_pairs(tables[0], "the first table");
  check_inputs(graph, *program, {.matrices = tables, .challenges = challenges}, tables[0].rows());
  const Matrix uniforms = uniform_row(graph.field(), challenges, "challenges");
  const std::vector<Worker> workers = workers_for_pairs(tables);
  for (const Matrix& table : tables) check_has_pairs(table, "a table");
  const Matrix result(graph.field(), {&sums, 1}, {});
  check_operands(*workers[0].stream, {&result, 1}, tables, uniforms);

  expression::Pass pass{.program = program.get(), .readings = {Reading::all_of(uniforms)}, .sums = sums};
  for (const Read& read : program->reads)
    pass.readings.push_back(half_of(tables[read.matrix], read.columns, read.rotation, first));
  run_pass(pass, workers);
}

}  // namespace zks::multilinear
