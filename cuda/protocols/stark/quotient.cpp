#include "protocols/stark/quotient.hpp"

#include <bit>

#include "launch/constants.hpp"
#include "ops/fri/fri.hpp"
#include "ops/ntt/ntt.hpp"
#include "ops/numbers/field_table.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/vec/vec.hpp"
#include "protocols/stark/table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::stark {
namespace {

size_t checked_trace_rows(FieldId field, const Quotient& request) {
  if (request.traces.empty()) fail(Status::kInvalidArgument, "traces is empty");
  const size_t rows = request.traces[0]->rows_of(0) >> request.traces[0]->log_blowup;
  for (const Commitment* trace : request.traces) {
    if (trace->field != field) {
      fail(Status::kInvalidArgument, "a trace is in the ", entry_of(trace->field).name, " field, but the hash is over ",
           entry_of(field).name);
    }
    for (size_t i = 0; i < trace->extensions.size(); ++i)
      check_same_length(trace->rows_of(i) >> trace->log_blowup, "a column of a trace", rows, "the first");
  }
  for (size_t i = 0; i < request.periodic.size(); ++i) {
    const size_t period = poly::check_constants(field, request.periodic[i], "a periodic column");
    if (std::has_single_bit(period) && period <= rows) continue;
    fail(Status::kLengthMismatch, "periodic[", i, "] has length ", period, ", which does not divide the ", rows,
         " rows of the trace");
  }
  if (size_t{ceil_log2(rows)} + request.log_chunks > entry_of(field).two_adicity) {
    fail(Status::kUnsupported, "2^", request.log_chunks, " chunks of ", rows, " rows are more than the 2^",
         entry_of(field).two_adicity, " points that ", entry_of(field).name, " has");
  }
  return rows;
}

// The inputs of the expression, on a domain that is 2^log_chunks times the trace's.
class QuotientInputs {
 public:
  QuotientInputs(StreamSet streams, const Scheme& scheme, size_t trace_rows, uint32_t log_chunks)
      : streams_(streams),
        scheme_(&scheme),
        field_(scheme.field()),
        numbers_(&table_for<FieldTable>(field_)),
        trace_rows_(trace_rows),
        log_chunks_(log_chunks),
        domain_(Domain::standard(field_, ceil_log2(trace_rows) + log_chunks)) {
    domain_.shift = numbers_->generator();
  }

  const Domain& domain() const { return domain_; }

  // The start of a bit-reversed extension has the values on any smaller coset. A larger one takes another extension.
  expression::Matrix of_trace(poly::Matrix extension, uint32_t log_blowup) const {
    if (log_chunks_ > log_blowup) {
      extension.height = trace_rows_;
      const Source source(*streams_[0], field_, {{extension}, domain_.shift, Order::kBitReversed}, 0);
      extension = extend_to_rows(scheme_->members(streams_, domain_.size(), extension.width), source, log_chunks_);
    }
    return {field_, extension.parts, {.width = extension.width, .height = domain_.size()}};
  }

  // A column with the period p is a polynomial in x^(n / p).
  expression::Matrix of_period(const Span& period) const {
    const Domain powers = domain_.raised(ceil_log2(trace_rows_ * element_bytes(field_) / period.size()));
    const Span values = allocate_between_steps(*streams_[0], period.size() << log_chunks_);
    copy_constants(*streams_[0], values.slice(0, period.size()), period);
    extend(streams_.first(1), {powers, {Order::kNatural, Order::kBitReversed}, {}}, log_chunks_, values,
           values.slice(0, period.size()));
    return {field_, {&values, 1}, {.is_periodic = true}};
  }

  // Beside the rows of the trace.
  expression::Matrix selectors(const expression::Matrix& trace) const {
    const Element last_point = numbers_->inverse(domain_.raised(log_chunks_).root);
    std::vector<Span> parts;
    for (const expression::Matrix::Part& part : trace.parts()) {
      Stream& stream = stream_for(part);
      parts.push_back(allocate_between_steps(stream, SelectorsPass::kColumns * part.rows.size * element_bytes(field_)));
      Workspace workspace(stream);
      const expression::PointFactors xs =
          workspace.reserve(0, [&] { return expression::point_factors(stream, domain_, Order::kBitReversed); });
      Op op(stream, length_for(parts.back().size()));
      table_for<StarkTable>(field_).launch(
          op, {op.write(parts.back()), part.rows.size, fri::read_points(op, xs, part.rows.begin), trace_rows_},
          last_point);
    }
    return {field_, parts, {.width = SelectorsPass::kColumns}};
  }

  // A rehearsal may read a real trace, but must not work on its streams.
  Stream& stream_for(const expression::Matrix::Part& part) const {
    Stream& home = home_of(part.span, "a trace");
    if (std::ranges::find(streams_, &home, &std::shared_ptr<Stream>::get) != streams_.end()) return home;
    check_in_set(streams_, part.span, "a trace");
    return **std::ranges::find(streams_, &home.device(), [](const auto& stream) { return &stream->device(); });
  }

 private:
  StreamSet streams_;
  const Scheme* scheme_;
  FieldId field_;
  const FieldTable* numbers_;
  size_t trace_rows_;
  uint32_t log_chunks_;
  Domain domain_;
};

// In bit-reversed order, in shards beside the rows of the first trace.
std::vector<Span> quotient_values(const QuotientInputs& inputs, FieldId field, const Quotient& request) {
  std::vector<expression::Matrix> matrices;
  for (const Commitment* trace : request.traces) {
    for (const poly::Matrix& extension : trace->extensions)
      matrices.push_back(inputs.of_trace(extension, trace->log_blowup));
  }
  matrices.insert(matrices.begin(), inputs.selectors(matrices[0]));
  for (const Span& period : request.periodic) matrices.push_back(inputs.of_period(period));
  const FieldId base = inputs.domain().field;
  if (const size_t count = poly::check_constants(base, request.public_values, "public_values"); count != 0) {
    matrices.emplace_back(base, Shards(&request.public_values, 1),
                          expression::Matrix::Layout{.width = count, .major = Major::kRow, .is_periodic = true});
  }
  const size_t terms = request.expression->graph().outputs().size();
  std::vector<Span> shards;
  for (const expression::Matrix::Part& part : matrices[0].parts())
    shards.push_back(allocate_between_steps(inputs.stream_for(part), terms * part.rows.size * element_bytes(field)));
  const expression::Matrix output(field, shards, {.width = terms});
  expression::evaluate(*request.expression, {&output, 1},
                       {matrices, request.challenges, inputs.domain(), Order::kBitReversed, pow2(request.log_chunks)});
  std::vector<Span> sums;
  for (const Span& shard : shards) {
    const Span& sum = sums.emplace_back(shard.slice(0, shard.size() / terms));
    for (size_t term = 1; term < terms; ++term)
      map_elements(home_of(sum, "a shard"), field, Pointwise::kAdd, sum, sum,
                   shard.slice(term * sum.size(), sum.size()));
  }
  return sums;
}

}  // namespace

Commitment commit_quotient(StreamSet streams, const Scheme& scheme, const Quotient& request) {
  const TraceRange trace("zks::stark::commit_quotient");
  const FieldId field = request.expression->graph().field();
  table_for<StarkTable>(scheme.field());
  scheme.merkle.check();
  scheme.merkle.sponge.check_absorbs(field);
  const size_t rows = checked_trace_rows(scheme.field(), request);
  const QuotientInputs inputs(streams, scheme, rows, request.log_chunks);
  const std::vector<Span> values = quotient_values(inputs, field, request);

  // In bit-reversed order the points of a chunk lie together, again in that order.
  std::vector<Values> chunks;
  const size_t chunk_bytes = rows * element_bytes(field);
  for (size_t chunk = 0; chunk < pow2(request.log_chunks); ++chunk) {
    const Interval bytes{reverse_bits(chunk, request.log_chunks) * chunk_bytes, chunk_bytes};
    chunks.push_back({{{.parts = slices_of(values, bytes), .width = entry_of(field).degree, .major = Major::kRow}},
                      inputs.domain().coset(request.log_chunks, chunk).shift,
                      Order::kBitReversed});
  }
  return commit(streams, scheme, chunks);
}

}  // namespace zks::stark
