// What KZG keeps of a trusted setup on each device of a set.
//
// A blob is the n values of a polynomial at the n-th roots of unity, in bit-reversed order, as big-endian integers of
// 32 bytes. Its cells are its values at the 2n-th roots, in that order too, cut into pieces of one length.
#pragma once

#include "ops/ntt/domain.hpp"
#include "ops/small_msm/multiples.hpp"

namespace zks {

inline constexpr size_t kScalarBytes = 32;

// The values are those of zks_kzg_basis.
enum class KzgBasis : uint8_t { kLagrange, kMonomial };

struct KzgSetup {
  GroupId group;
  KzgBasis basis;
  // n points in natural order, in any memory.
  Span points;
  // Zero for a key that commits and opens, and else for one that proves cells.
  size_t cell_length = 0;
  // For each device; zero for the default.
  size_t table_bytes = 0;
};

// Never changes once made, so threads may share it.
class KzgKey {
 public:
  // Fails, naming the first point that is unreduced, off the curve or outside the subgroup.
  KzgKey(StreamSet streams, const KzgSetup& setup);

  GroupId group() const { return multiples_.group(); }
  const Domain& blob_domain() const { return blob_domain_; }
  size_t blob_bytes() const { return blob_domain_.size() * kScalarBytes; }
  Domain extended_domain() const { return Domain::standard(blob_domain_.field, blob_domain_.log_size + 1); }

  bool proves_cells() const { return cell_length_ != 0; }
  size_t cell_length() const { return cell_length_; }
  // It has one point for each cell: the value of x^cell_length there.
  Domain cell_domain() const { return extended_domain().raised(ceil_log2(cell_length_)); }

  // Of the Lagrange points in a blob's order, or of the bases of fk20.hpp.
  const Multiples& multiples() const { return multiples_; }

 private:
  Domain blob_domain_;
  size_t cell_length_;
  Multiples multiples_;
};

}  // namespace zks
