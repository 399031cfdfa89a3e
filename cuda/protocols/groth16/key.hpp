// A Groth16 proving key, and its circuit's matrices, on the devices of a stream set.
#pragma once

#include "ops/sparse/sparse_matrix.hpp"
#include "protocols/groth16/domains.hpp"
#include "protocols/groth16/lanes.hpp"
#include "protocols/groth16/query.hpp"

namespace zks {

// A list of points, with the layout of its records as in BasesOptions.
struct PointRecords {
  Span records;
  size_t stride = 0;
  std::optional<size_t> infinity_offset;
};

// All in memory that the host can read, which the key does not keep.
struct Groth16Setup {
  GroupId g1;
  Reduction reduction = Reduction::kCoefficients;
  // Bare points: alpha, beta and delta in G1, and beta and delta in G2.
  Span constants_in_g1;
  Span constants_in_g2;
  // A point for each variable.
  PointRecords a;
  PointRecords b_in_g1;
  PointRecords b_in_g2;
  // A point for each of the last variables, which are the private ones.
  PointRecords witness;
  PointRecords quotient;
  // Of the matrices A, B and C, numbered from 0. With none, each proof is given the solved vectors.
  Span terms;
  CoefficientForm coefficient_form = CoefficientForm::kMontgomery;
  Placement placement = Placement::kAuto;
  size_t table_bytes = 0;
  PointCheck check = PointCheck::kFull;
};

using HostPoint = std::vector<std::byte>;

// Threads may share it.
struct Groth16Key {
  Groth16Key(StreamSet streams, const Groth16Setup& setup);

  GroupId g1;
  GroupId g2;
  Reduction reduction;
  size_t variables;
  uint32_t log_size;
  // By Roots.
  std::array<Domain, 2> cosets;
  // The streams that pay, of which the first `transform_members` have the matrices.
  CudaStreams members;
  // The variables of each member.
  std::vector<Stripes> hands;
  HostPoint alpha;
  HostPoint beta_in_g1;
  HostPoint delta_in_g1;
  HostPoint beta_in_g2;
  HostPoint delta_in_g2;
  std::vector<SparseMatrix> matrices;
  std::unique_ptr<VariableQuery> a;
  std::unique_ptr<VariableQuery> b_in_g1;
  std::unique_ptr<VariableQuery> b_in_g2;
  std::unique_ptr<VariableQuery> witness;
  std::unique_ptr<Query> quotient;
  mutable LanePool lanes;
};

}  // namespace zks
