// The proofs of all cells of a blob at once, by the method of Feist and Khovratovich (2020).
//
// With cells of length l, the proof of the cell where x^l = c commits to the quotient by x^l - c. That is the sum of
// c^i * h_i, where h_i commits to the polynomial without its lowest i + 1 rows of l coefficients. So the proofs are a
// transform of the h_i. Each h_i is a correlation of the rows of coefficients with those of the setup's points, which
// is a product after transforming both by columns:
//
//   coefficients, padded to N rows   --inverse NTT-->   N rows of l scalars
//                                                          | N small MSMs, on the key's N rows of l bases
//   h_0 .. h_(N/2 - 1), and others   <--NTT of points--  N products
//      | the others become infinity
//      +------------NTT of points-->  N proofs
//
// N is the number of cells. The two transforms of points are a chain of 2 * (log N - 1) scalar multiplications, however
// few the blobs. Few blobs are done sooner by one more batch of small MSMs, with the matrix of those three steps.
#pragma once

#include "distribute/batch_share.hpp"
#include "ops/ntt/local.hpp"
#include "ops/small_msm/table.hpp"
#include "protocols/kzg/key.hpp"

namespace zks {

// Fills `constants` with the value of x^l on each cell.
void fill_cell_constants(Stream& stream, const KzgKey& key, const Span& constants);

// One run of blobs on one stream.
class Fk20 {
 public:
  // What `prove` needs. It fetches twiddles.
  static LocalTransform column_transform(Stream& stream, const KzgKey& key);

  Fk20(Stream& stream, const KzgKey& key, size_t blobs, Arena& arena);

  // Each blob's coefficients are padded with zeros to twice their number. Returns where the proofs will be.
  Span prove(const LocalTransform& by_columns, const Span& coefficients) const;

 private:
  bool prefers_matrix() const;
  void apply_matrix() const;
  void apply_transforms() const;

  Stream* stream_;
  const KzgKey* key_;
  size_t blobs_;
  size_t cells_;
  SumPlan product_plan_;
  SumOperands products_;
  Span proofs_;
  // An element for each cell.
  Span constants_;
  // Only where the matrix is preferred.
  SumPlan matrix_plan_{};
  SumOperands matrix_;
};

}  // namespace zks
