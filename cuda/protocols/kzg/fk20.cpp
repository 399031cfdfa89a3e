#include "protocols/kzg/fk20.hpp"

#include "ops/numbers/field_table.hpp"
#include "ops/point_ntt/point_ntt.hpp"
#include "ops/vec/table.hpp"
#include "protocols/kzg/table.hpp"

namespace zks {

void fill_cell_constants(Stream& stream, const KzgKey& key, const Span& constants) {
  const Domain domain = key.cell_domain();
  table_for<VecTable>(domain.field)
      .multiply_by_powers(stream, constants, {}, table_for<FieldTable>(domain.field).from_u64(1), domain.root,
                          Order::kBitReversed);
}

LocalTransform Fk20::column_transform(Stream& stream, const KzgKey& key) {
  return {stream, key.cell_domain(), Direction::kInverse, {Order::kNatural, Order::kBitReversed}};
}

Fk20::Fk20(Stream& stream, const KzgKey& key, size_t blobs, Arena& arena)
    : stream_(&stream),
      key_(&key),
      blobs_(blobs),
      cells_(2 * key.blob_domain().size() / key.cell_length()),
      product_plan_(plan_sums(key.multiples().windows(), blobs * cells_, key.cell_length(), lanes_of(stream))) {
  const GroupId group = key.group();
  const size_t msms = blobs * cells_;
  products_ = {.results = arena.take(msms * point_bytes(group)),
               .scratch = arena.take(product_plan_.scratch_bytes(group)),
               .multiples = key.multiples().on(stream),
               .scalars = arena.take(2 * blobs * key.blob_bytes()),
               .scalar_vectors = {msms},
               .base_vectors = {cells_}};
  proofs_ = arena.take(msms * point_bytes(group));
  constants_ = arena.take(cells_ * kScalarBytes);
  if (!prefers_matrix()) return;

  // Half of the matrix is zero.
  const DigitWindows windows = windows_for(group, {msms, msms * cells_ / 2, msms}, lanes_of(stream));
  matrix_plan_ = plan_sums(windows, msms, cells_, lanes_of(stream));
  matrix_ = {.results = proofs_,
             .scratch = arena.take(matrix_plan_.scratch_bytes(group)),
             .multiples = arena.take(multiples_bytes(group, windows, msms)),
             .scalars = arena.take(cells_ * cells_ * kScalarBytes),
             .scalar_vectors = {cells_},
             .base_vectors = {blobs, cells_}};
}

Span Fk20::prove(const LocalTransform& by_columns, const Span& coefficients) const {
  const SmallMsmTable& msms = table_for<SmallMsmTable>(key_->group());
  const auto rows = [&](const Span& span) {
    return Batch{span, blobs_, cells_ * key_->cell_length(), key_->cell_length()};
  };
  by_columns.run(*stream_, rows(products_.scalars), rows(coefficients), Scratch::kNone);
  msms.reduce_scalars(*stream_, products_.scalars, products_.scalars, ScalarForm::kMontgomery);
  msms.sum(*stream_, product_plan_, products_);
  if (matrix_.results.empty()) {
    apply_transforms();
  } else {
    apply_matrix();
  }
  return proofs_;
}

// Whether all the matrix's work takes the device less time than the transforms' chain takes one thread.
bool Fk20::prefers_matrix() const {
  // A scalar multiplication of a transform costs as much as this many terms of the matrix.
  constexpr size_t kTermsPerMultiplication = 4;
  constexpr size_t kMostCells = 256;
  const size_t chain = 2 * size_t{ceil_log2(cells_) - 1};
  return cells_ <= kMostCells && blobs_ * cells_ * cells_ / 2 < lanes_of(*stream_) * chain * kTermsPerMultiplication;
}

void Fk20::apply_matrix() const {
  const SmallMsmTable& msms = table_for<SmallMsmTable>(key_->group());
  fill_cell_constants(*stream_, *key_, constants_);
  table_for<KzgTable>(key_->group()).proof_matrix(*stream_, matrix_.scalars, constants_);
  msms.tabulate(*stream_, matrix_.multiples, products_.results, matrix_plan_.windows);
  msms.sum(*stream_, matrix_plan_, matrix_);
}

void Fk20::apply_transforms() const {
  const Domain domain = key_->cell_domain();
  const auto transform = [&](const Span& points, Orders orders) {
    LocalPointTransform{key_->group(), domain, Direction::kForward, orders}.run(
        *stream_, points, PointColumns::column_major(blobs_, domain.log_size), constants_);
  };
  const size_t column_bytes = cells_ * point_bytes(key_->group());
  transform(products_.results, {Order::kBitReversed, Order::kNatural});
  fill(*stream_, proofs_, 0);
  copy(*stream_, proofs_, products_.results, {column_bytes / 2, blobs_, column_bytes, column_bytes});
  transform(proofs_, {Order::kNatural, Order::kBitReversed});
}

}  // namespace zks
