// A blob's polynomial from at least half of its cells, as the consensus specification of EIP-7594 recovers it.
//
// Z vanishes on the missing cells, so the known values times Z, with zeros for the missing ones, are all the values of
// the polynomial times Z. That product is divided by Z on a shifted domain, where Z has no zero.
#pragma once

#include "distribute/batch_share.hpp"
#include "ops/ntt/local.hpp"
#include "protocols/kzg/key.hpp"
#include "protocols/kzg/table.hpp"

namespace zks {

// The cells that a caller has of each blob.
class KnownCells {
 public:
  // `cells` are those of all blobs end to end, on the host, and each has an index. `counts` says how many each blob
  // has. Fails unless each has at least half of its cells, in ascending order, with reduced elements.
  KnownCells(const KzgKey& key, Span cells, std::span<const size_t> indexes, std::span<const size_t> counts);

  size_t blobs() const { return starts_.size() - 1; }
  const Span& bytes() const { return bytes_; }
  // Which of the known cells belong to these blobs.
  Interval of(Interval blobs) const { return {starts_[blobs.begin], starts_[blobs.end()] - starts_[blobs.begin]}; }
  // For each cell of each blob; see kMissingCell.
  Span sources() const { return Span::pageable(sources_.data(), sources_.size() * sizeof(uint64_t)); }

 private:
  Span bytes_;
  std::vector<size_t> starts_{0};
  std::vector<uint64_t> sources_;
};

// One run of blobs on one stream.
class Recovery {
 public:
  // What `recover` needs. Making them fetches twiddles.
  struct Transforms {
    Transforms(Stream& stream, const KzgKey& key);

    LocalTransform inverse;
    LocalTransform shifted_forward;
    LocalTransform shifted_inverse;
  };

  Recovery(Stream& stream, const KzgKey& key, const KnownCells& known, Interval blobs, Arena& arena);

  // Each blob gets twice as many coefficients as it has elements. The upper half is zero if its cells agree.
  void recover(const Transforms& transforms, const Span& coefficients) const;

 private:
  Stream* stream_;
  const KzgKey* key_;
  const KnownCells* known_;
  Interval blobs_;
  Span cells_;
  Span constants_;
  CellFactors factors_;
};

}  // namespace zks
