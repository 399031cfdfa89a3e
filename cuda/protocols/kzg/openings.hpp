// Commitments to blobs, and proofs of their values at a point (Kate, Zaverucha and Goldberg, 2010).
//
// Inputs are on the host, and outputs in any memory. Scalars are big-endian integers, and points affine.
#pragma once

#include "protocols/kzg/key.hpp"

namespace zks {

void commit_to_blobs(StreamSet streams, const KzgKey& key, const Span& commitments, const Span& blobs);

// One of each for a blob.
struct Openings {
  Span proofs;
  Span values;
  Span blobs;
  Span points;
};

void open_blobs(StreamSet streams, const KzgKey& key, const Openings& openings);

}  // namespace zks
