#include "ops/polynomial/dots.hpp"

#include <bit>

namespace zks::poly {

void choose_lanes(DotPass& pass, size_t element_bytes) {
  constexpr uint32_t kLogWarp = 5;
  constexpr size_t kSectorBytes = 32;
  // Joining the lanes' sums costs as much as several terms do.
  constexpr size_t kLeastTerms = 32;
  pass.dots = DotPass::dots_for(element_bytes);
  const uint32_t log_worthwhile = ceil_log2(ceil_div(pass.summed.count, kLeastTerms));
  // Lanes along memory must cover a sector, and gain nothing past a warp. Across it, a few shorten the tiles.
  const uint32_t log_wanted = pass.summed_is_contiguous
                                  ? std::clamp(log_worthwhile, ceil_log2(kSectorBytes / element_bytes), kLogWarp)
                                  : std::min(log_worthwhile, 2U);
  const size_t groups = ceil_div(pass.kept.count, pass.dots);
  pass.log_kept_lanes = std::min(DotPass::kLogMaxThreads - log_wanted, ceil_log2(groups));
  pass.log_summed_lanes = std::min(DotPass::kLogMaxThreads - pass.log_kept_lanes, ceil_log2(pass.summed.count));
  pass.tiles = ceil_div(groups, pow2(pass.log_kept_lanes));
  pass.chunk_length = pass.summed.count;
}

void choose_chunks(DotPass& pass) {
  constexpr size_t kWantedBlocks = 1024;
  const size_t terms = (pass.summed.count >> pass.log_summed_lanes) * pass.tiles * pass.vectors / kWantedBlocks;
  pass.chunk_length = std::bit_floor(std::clamp<size_t>(terms, 8, 256)) << pass.log_summed_lanes;
}

Span add_rows(Stream& stream, FieldId field, Span rows, size_t width) {
  const size_t row_bytes = width * element_bytes(field);
  while (rows.size() > row_bytes) {
    const size_t count = rows.size() / row_bytes;
    const size_t fewer = ceil_div(count, AddRowsPass::kRows);
    Span sums = Span::allocate(stream, fewer * row_bytes);
    Op op(stream, length_for(rows.size()));
    table_for<PolynomialTable>(field).launch(op, fewer * width,
                                             AddRowsPass{op.write(sums), op.read(rows), count, width});
    rows = std::move(sums);
  }
  return rows;
}

Span power_tables(Stream& stream, FieldId field, const Span& bases, PowersPass shape) {
  Span tables = Span::allocate(stream, checked_product(bases.size(), shape.low + shape.high, "the tables of powers"));
  Op op(stream, length_for(tables.size()));
  shape.out = op.write(tables);
  shape.bases = op.read(bases);
  table_for<PolynomialTable>(field).launch(op, tables.size() / element_bytes(field), shape);
  return tables;
}

}  // namespace zks::poly
