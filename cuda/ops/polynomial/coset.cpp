#include "ops/polynomial/coset.hpp"

#include "ops/numbers/field_table.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/dots.hpp"
#include "ops/vec/vec.hpp"

namespace zks::poly {

Coset checked_coset(const Coset& coset, FieldId field, const Bands& bands) {
  const Domain& domain = coset.domain;
  check_subfield(field, domain.field, "the domain's field");
  domain.check();
  for (const Band& band : bands) {
    if (band.height() == domain.size()) continue;
    fail(Status::kLengthMismatch, "column ", band.columns.begin, " has ", band.height(), " rows but the domain has ",
         domain.size(), " points");
  }
  // A canonical element of the subfield is padded with zeros, which makes it one of the extension.
  return {{field, domain.log_size, domain.canonical_root(), domain.canonical_shift()}, coset.order};
}

BarycentricWeights::BarycentricWeights(Stream& stream, const Coset& coset, const Span& points, Interval rows) {
  const Domain& domain = coset.domain;
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  const PolynomialTable& table = table_for<PolynomialTable>(domain.field);
  const size_t bytes = element_bytes(domain.field);
  Element on_the_host[ScalesPass::kInverses];
  on_the_host[ScalesPass::kOfRoot] = numbers.inverse(domain.root);
  on_the_host[ScalesPass::kOfShift] = numbers.inverse(domain.shift);
  on_the_host[ScalesPass::kOfSize] = numbers.inverse(numbers.from_u64(domain.size()));
  const Span inverses = copy_of(stream, on_host(packed(domain.field, on_the_host)));

  scales = Span::allocate(stream, points.size() * ScalesPass::kPerPoint);
  Op scaling(stream, Length::kShort);
  table.launch(scaling, points.size() / bytes,
               ScalesPass{scaling.write(scales), scaling.read(points), scaling.read(inverses), domain.size()});

  // A row's low and high bits stay apart when they are reversed, so its power is still a product of two entries.
  const uint32_t log_low = ceil_log2(rows.size) / 2;
  const size_t skipped = rows.begin & low_mask(log_low);
  const Span powers = power_tables(stream, domain.field, inverses.slice(ScalesPass::kOfRoot * bytes, bytes),
                                   {.low = pow2(log_low),
                                    .high = ceil_div(skipped + rows.size, pow2(log_low)),
                                    .first = rows.begin - skipped,
                                    .reversed_bits = reversed_bits(coset)});

  weights = Span::allocate(stream, checked_product(points.size(), rows.size, "the weights"));
  Op op(stream, length_for(weights.size()));
  table.launch(op, weights.size() / bytes,
               DenominatorsPass{op.write(weights), op.read(scales), op.read(powers), log_low, skipped, rows.size});
  invert_elements(stream, domain.field, weights, weights);
}

}  // namespace zks::poly
