#include "ops/fri/fri.hpp"

#include <bit>

#include "launch/constants.hpp"
#include "ops/fri/table.hpp"
#include "ops/numbers/field_table.hpp"
#include "ops/polynomial/bands.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/dots.hpp"
#include "ops/polynomial/polynomial.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::fri {
namespace {

// The same points as a domain of the base field.
Domain checked_domain(const Domain& domain, FieldId field, size_t length, const char* name) {
  domain.check();
  const Domain narrow = domain.in_smallest_field();
  if (narrow.field != entry_of(field).base) {
    fail(Status::kInvalidArgument, "the domain's points must lie in the ", entry_of(entry_of(field).base).name,
         " field, but are in the ", entry_of(narrow.field).name, " field");
  }
  check_same_length(length, name, narrow.size(), "the domain");
  return narrow;
}

void check_one_element(FieldId field, const Span& element, const char* name) {
  check_same_length(poly::check_constants(field, element, name), name, 1, "one element");
}

// Returns the number of its columns.
size_t check_claim(const Reduction& request, const Claim& claim) {
  const poly::Operands operands(
      {{"output", request.output}},
      {{"columns", claim.columns}, {"points", claim.points}, {"values", claim.values}, {"alpha", request.alpha}});
  const poly::Bands bands =
      poly::bands_of(operands, claim.columns, element_bytes(entry_of(request.field).base), "columns");
  for (const poly::Band& band : bands) check_same_length(band.height(), "a column", request.domain.size(), "output");
  const size_t points = poly::check_constants(request.field, claim.points, "points");
  check_same_length(poly::check_constants(request.field, claim.values, "values"), "values",
                    checked_product(points, poly::column_count(bands), "values"), "the points times the columns");
  return poly::column_count(bands);
}

// For each point, its values combined by the powers of alpha: those are a polynomial's coefficients, and alpha a point.
Span combine_values(Stream& stream, const Reduction& request, const Claim& claim) {
  const Span values = allocate_between_steps(stream, claim.values.size());
  Span combined = allocate_between_steps(stream, claim.points.size());
  copy_constants(stream, values, claim.values);
  const poly::Matrix polynomials{{values}, claim.points.size() / element_bytes(request.field)};
  poly::evaluate_columns({request.field, request.field, combined, {&polynomials, 1}, request.alpha});
  return combined;
}

// What one shard of the output needs for one claim.
struct ClaimTables {
  expression::PointFactors xs;
  Span points;
  Span claims;
  Span weights;
};

}  // namespace

// Dividing by point - x is the same for all columns, so they are combined first, in one pass over them for all points.
void reduce_openings(const Reduction& request) {
  const TraceRange trace("zks::fri::reduce_openings");
  const FriTable& table = table_for<FriTable>(request.field);
  const size_t bytes = element_bytes(request.field);
  const poly::Operands operands({{"output", request.output}}, {});
  const poly::Band output = poly::band_of(operands, request.output, bytes, "output");
  const Domain domain = checked_domain(request.domain, request.field, output.height(), "output");
  check_one_element(request.field, request.alpha, "alpha");
  std::vector<size_t> widths;
  for (const Claim& claim : request.claims) widths.push_back(check_claim(request, claim));

  std::vector<Span> combined;
  combined.reserve(output.panels.size());
  for (const poly::Panel& shard : output.panels)
    combined.push_back(allocate_between_steps(*shard.stream, shard.spans[0].size()));
  size_t first_power = 0;
  for (size_t index = 0; index < widths.size(); ++index) {
    const Claim& claim = request.claims[index];
    const size_t points = claim.points.size() / bytes;
    if (points == 0) continue;
    poly::combine_columns(
        {request.field, domain.field, combined, claim.columns, request.alpha, poly::Weighting::kPowers});
    const Span claims = combine_values(*output.panels[0].stream, request, claim);
    Workspace workspace(operands.streams());
    const std::vector<ClaimTables> tables = workspace.reserve(0, [&] {
      std::vector<ClaimTables> all;
      for (const poly::Panel& shard : output.panels) {
        Stream& stream = *shard.stream;
        const Span powers = poly::power_tables(stream, request.field, poly::copy_of(stream, request.alpha),
                                               {.low = widths[index], .high = points, .first = first_power});
        all.push_back({expression::point_factors(stream, domain, Order::kBitReversed),
                       poly::copy_of(stream, claim.points), poly::copy_of(stream, claims),
                       powers.from(widths[index] * bytes)});
      }
      return all;
    });
    for (size_t i = 0; i < tables.size(); ++i) {
      const poly::Panel& shard = output.panels[i];
      Op op(*shard.stream, shard.length());
      table.launch(op, shard.rows.size,
                   QuotientsPass{.out = op.write(shard.spans[0]),
                                 .adds_to_out = first_power != 0,
                                 .combined = op.read(combined[i]),
                                 .xs = read_points(op, tables[i].xs, shard.rows.begin),
                                 .point_count = points,
                                 .points = op.read(tables[i].points),
                                 .claims = op.read(tables[i].claims),
                                 .weights = op.read(tables[i].weights)});
    }
    first_power += points * widths[index];
  }
  if (first_power != 0) return;
  for (const poly::Panel& shard : output.panels) fill(*shard.stream, shard.spans[0], 0);
}

void fold(const Folding& request) {
  const TraceRange trace("zks::fri::fold");
  const FriTable& table = table_for<FriTable>(request.field);
  const size_t bytes = element_bytes(request.field);
  const poly::Operands operands({{"output", request.output}},
                                {{"input", request.input}, {"beta", request.beta}, {"addend", request.addend}});
  const poly::Band output = poly::band_of(operands, request.output, bytes, "output");
  for (const Span& shard : request.input) count_elements(shard, bytes, "input");
  Domain inverses = checked_domain(request.domain, request.field, total_bytes(request.input) / bytes, "input");
  const uint32_t log_arity = inverses.log_size - std::min(ceil_log2(output.height()), inverses.log_size);
  if (!std::has_single_bit(output.height()) || log_arity == 0 || log_arity > FoldPass::kMaxLogArity) {
    fail(Status::kLengthMismatch, "output has length ", output.height(), ", but should be the input's ",
         inverses.size(), " divided by a power of two from 2 to 2^", FoldPass::kMaxLogArity);
  }
  const bool adds = total_bytes(request.addend) != 0;
  if (adds && total_bytes(request.addend) != total_bytes(request.output)) {
    fail(Status::kLengthMismatch, "addend has ", total_bytes(request.addend), " bytes but output has ",
         total_bytes(request.output));
  }
  check_one_element(request.field, request.beta, "beta");
  const FieldTable& numbers = table_for<FieldTable>(inverses.field);
  inverses.root = numbers.inverse(inverses.canonical_root());
  inverses.shift = numbers.inverse(inverses.canonical_shift());

  for (const poly::Panel& shard : output.panels) {
    Stream& stream = *shard.stream;
    const Interval own{shard.rows.begin * bytes, shard.rows.size * bytes};
    const Span input = range_on(stream, request.input, {own.begin << log_arity, own.size << log_arity}, bytes);
    const Span addend = adds ? range_on(stream, request.addend, own, bytes) : Span();
    Workspace workspace(stream);
    const auto [inverse_xs, beta] = workspace.reserve(0, [&] {
      return std::pair{expression::point_factors(stream, inverses, Order::kBitReversed),
                       poly::copy_of(stream, request.beta)};
    });
    Op op(stream, length_for(input.size()));
    table.launch(op, shard.rows.size,
                 FoldPass{.out = op.write(shard.spans[0]),
                          .in = op.read(input),
                          .log_arity = log_arity,
                          .inverse_xs = read_points(op, inverse_xs, shard.rows.begin << log_arity),
                          .beta = op.read(beta),
                          .addend = op.read(addend)});
  }
}

}  // namespace zks::fri
