#include "ops/expression/expression.hpp"

#include <bit>

#include "ops/expression/table.hpp"

namespace zks::expression {
namespace {

// A sumcheck uses two, for its first round and for the others.
constexpr size_t kKeptPrograms = 8;

void check_height(const Graph& graph, const Read& read, const Matrix& matrix, size_t rows) {
  const size_t height = matrix.rows();
  const auto require = [&](bool holds, const char* relation) {
    if (holds) return;
    fail(Status::kLengthMismatch, "node ", read.node, " reads column ", graph.nodes()[read.node].index,
         ", which has length ", height, " but must have ", relation, rows);
  };
  if (!matrix.is_periodic()) return require(height == rows, "length ");
  require(std::has_single_bit(height) && rows % height == 0, "a period that is a power of two and divides ");
}

void check_domain(FieldId field, uint32_t node, const std::optional<Domain>& domain, size_t rows) {
  if (!domain) fail(Status::kInvalidArgument, "node ", node, " reads the domain point, but no domain was given");
  domain->check();
  const FieldId base = entry_of(field).base;
  if (domain->in_smallest_field().field != base) {
    fail(Status::kInvalidArgument, "node ", node, " reads the domain point, which must lie in the ",
         entry_of(base).name, " field, but the domain's are in the ", entry_of(domain->field).name, " field");
  }
  if (domain->size() != rows) {
    fail(Status::kLengthMismatch, "node ", node, " reads the point of a domain of size ", domain->size(),
         ", but there are ", rows, " rows");
  }
}

void check_output(const Matrix& output, size_t index, const Matrix& first, std::span<const Worker> workers) {
  if (output.is_periodic())
    fail(Status::kInvalidArgument, "outputs[", index, "] is periodic, which only an input may be");
  if (output.rows() != first.rows())
    fail(Status::kLengthMismatch, "outputs[", index, "] has ", output.rows(), " rows but outputs[0] has ",
         first.rows());
  for (size_t i = 0; i < workers.size(); ++i) {
    const Matrix::Part& part = output.parts()[i];
    if (part.rows.size != workers[i].rows.size) {
      fail(Status::kLengthMismatch, "outputs[", index, "] has a shard of ", part.rows.size,
           " rows where outputs[0] has one of ", workers[i].rows.size, ": shard them alike");
    }
    check_kernel_operand(*workers[i].stream, part.span, output.element_bytes(), "an output");
    check_compatible(*workers[i].stream, part.span.allocation()->home(), "outputs");
  }
}

// Below `rows`.
size_t offset_of(int32_t rotation, size_t step, size_t rows) {
  const auto cycle = static_cast<int64_t>(rows);
  return static_cast<size_t>(rotation % cycle + cycle) * (step % rows) % rows;
}

}  // namespace

Expression::Expression(Graph graph) : graph_(std::move(graph)) { table_for<ExpressionTable>(graph_.field()); }

std::shared_ptr<const Program> Expression::program_for(const Signature& signature) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(programs_, [&](const auto& entry) { return entry.first == signature; });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
  } else {
    programs_.emplace_front(signature, std::make_shared<const Program>(compile(graph_, signature)));
    if (programs_.size() > kKeptPrograms) programs_.pop_back();
  }
  return programs_.front().second;
}

std::vector<Shape> shapes_of(std::span<const Matrix> matrices, FieldId field, const char* name) {
  std::vector<Shape> shapes;
  for (const Matrix& matrix : matrices) {
    shapes.push_back({.width = static_cast<uint32_t>(matrix.width()),
                      .is_wide = is_wide(matrix, field, name),
                      .is_periodic = matrix.is_periodic()});
  }
  return shapes;
}

void check_inputs(const Graph& graph, const Program& program, const Inputs& inputs, size_t rows) {
  for (const Read& read : program.reads) check_height(graph, read, inputs.matrices[read.matrix], rows);
  const size_t challenges = count_elements(inputs.challenges, element_bytes(graph.field()), "challenges");
  if (const std::optional<uint32_t> node = program.last_challenge; node && graph.nodes()[*node].index >= challenges) {
    fail(Status::kLengthMismatch, "node ", *node, " reads challenge ", graph.nodes()[*node].index, ", but only ",
         challenges, " were given");
  }
  if (program.point) check_domain(graph.field(), *program.point, inputs.domain, rows);
}

void evaluate(const Expression& expression, std::span<const Matrix> outputs, const Inputs& inputs) {
  const TraceRange trace("zks::expression::evaluate");
  const FieldId field = expression.graph().field();
  const std::shared_ptr<const Program> program =
      expression.program_for({shapes_of(inputs.matrices, field, "an input"), shapes_of(outputs, field, "an output")});
  const size_t rows = outputs[0].rows();
  check_inputs(expression.graph(), *program, inputs, rows);
  if (inputs.rotation_step == 0) fail(Status::kInvalidArgument, "the rotation step is zero, but must be at least one");
  const Matrix challenges = uniform_row(field, inputs.challenges, "challenges");
  const std::vector<Worker> workers = workers_of(outputs[0], "an output");
  for (size_t i = 0; i < outputs.size(); ++i) check_output(outputs[i], i, outputs[0], workers);
  if (rows == 0) return;
  if (inputs.order == Order::kBitReversed) checked_log2(rows, "the length of a bit-reversed column");
  check_operands(*workers[0].stream, outputs, inputs.matrices, challenges);

  Pass pass{.program = program.get(),
            .readings = {Reading::all_of(challenges)},
            .written = outputs.size(),
            .order = inputs.order};
  for (const Read& one : program->reads) {
    pass.readings.push_back({.matrix = &inputs.matrices[one.matrix],
                             .columns = one.columns,
                             .cycle = rows,
                             .offset = offset_of(one.rotation, inputs.rotation_step, rows),
                             .order = inputs.order});
  }
  for (const Matrix& output : outputs) pass.readings.push_back(Reading::all_of(output));
  if (program->point && inputs.domain) pass.domain = inputs.domain->in_smallest_field();
  run_pass(pass, workers);
}

}  // namespace zks::expression
