#include "launch/constants.hpp"
#include "ops/multilinear/multilinear.hpp"
#include "ops/multilinear/table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::multilinear {

void write_eq_table(FieldId field, Shards table, const Span& point, FirstVariable first) {
  using namespace expression;
  const TraceRange trace("zks::multilinear::write_eq_table");
  const MultilinearTable& kernels = table_for<MultilinearTable>(field);
  const Matrix output(field, table, {}, "table");
  const Matrix coordinates = uniform_row(field, point, "point");
  const size_t variables = point.size() / output.element_bytes();
  if (variables > 31 || output.rows() != pow2(variables)) {
    fail(Status::kLengthMismatch, "table has length ", output.rows(), ", but a point of ", variables,
         " coordinates needs length 2^", variables);
  }
  const std::vector<Worker> workers = workers_of(output, "table");
  check_operands(*workers[0].stream, {&output, 1}, {}, coordinates);

  const auto low_bits = static_cast<uint32_t>(variables / 2);
  const size_t factor_bytes = (pow2(low_bits) + pow2(variables - low_bits)) * output.element_bytes();
  Workspace workspace(members_of(workers));
  // For each worker, the factors and then a copy of the point.
  const std::vector<Span> scratch = workspace.reserve(factor_bytes, [&] {
    std::vector<Span> all;
    all.reserve(workers.size());
    for (const Worker& worker : workers) all.push_back(Span::allocate(*worker.stream, factor_bytes + point.size()));
    return all;
  });
  for (size_t i = 0; i < workers.size(); ++i) {
    Stream& stream = *workers[i].stream;
    const Span factors = scratch[i].slice(0, factor_bytes);
    const Span local_point = scratch[i].from(factor_bytes);
    copy_constants(stream, local_point, point);
    kernels.eq_factors(stream, factors, local_point, low_bits, first == FirstVariable::kHighestBit);
    kernels.eq_products(stream, output.parts()[i].span, factors, low_bits, workers[i].rows.begin);
  }
}

}  // namespace zks::multilinear
