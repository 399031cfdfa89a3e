// Merkle trees over matrices of mixed heights, as Plonky3's MerkleTreeMmcs builds them.
//
// Level 0 has a digest for each row of the tallest matrices, and each level above has half as many, rounded up. The
// rows of a shorter matrix are injected into the level that has as many digests. The tree ends at its cap.
//
// Each device has the subtrees over its own rows, and the first has the levels above those too:
//
//   level 2            o             the top, on stream 0
//   level 1        o       o
//                  =       =
//   level 1        o   |   o
//   level 0      o   o | o   o
//             stream 0 | stream 1
#pragma once

#include <map>

#include "ops/hash/sponges.hpp"

namespace zks::merkle {

struct Scheme {
  hash::Hash sponge;
  hash::Hash compression;
  // The cap has 2^cap_height digests, unless the tree is lower than that.
  uint32_t cap_height;

  // Fails unless the hashes have one field and one length of digest.
  void check() const;
};

// For each height, the digests of the rows of all the matrices that have it, in consecutive shards.
using RowDigests = std::map<size_t, std::vector<Span>>;

// Some levels of some neighbouring subtrees, on one stream.
class Forest {
 public:
  // `base` are its nodes of the lowest level. Allocates between steps, with `spare` more digests at the end.
  Forest(Stream& stream, size_t digest_bytes, Interval base, uint32_t lowest, uint32_t highest, size_t spare = 0);

  Stream& stream() const { return *stream_; }
  uint32_t lowest() const { return lowest_; }
  uint32_t highest() const { return highest_; }
  // Its nodes among all of that level.
  Interval nodes(uint32_t level) const;
  // Of the level's first digest in `digests`, which has the levels end to end.
  size_t position(uint32_t level) const;
  const Span& digests() const { return digests_; }
  Span levels(uint32_t first, uint32_t last) const;

 private:
  Stream* stream_;
  size_t digest_bytes_;
  Interval base_;
  uint32_t lowest_;
  uint32_t highest_;
  Span digests_;
};

enum class Paths : uint8_t {
  kWhole,   // for each index, its siblings from level 0 up
  kPruned,  // level by level, in the order of the nodes, only those that the opened rows do not determine
};

// It keeps its matrices alive, and reads them when it is opened. Thread-safe.
class Tree {
 public:
  // Takes the digests of the rows if the caller has them, and else finds them.
  Tree(const Scheme& scheme, FieldId column_field, poly::Matrices matrices, RowDigests row_digests = {});

  // Of the tallest matrices.
  size_t height() const { return height_; }
  // Of all matrices together.
  size_t width() const { return poly::column_count(bands_); }
  uint32_t path_length() const { return forests_.back().highest(); }
  size_t cap_length() const { return pow2(ceil_log2(height_) - path_length()); }

  // To any memory. A cap that is short of a power of two ends in zeros.
  void copy_cap(const Span& cap) const;

  // Waits. `rows` gets, for each index, that row of every matrix; a matrix of half the height gives row index / 2.
  // `siblings` has room for whole paths. Returns the number of digests that it wrote.
  size_t open(std::span<const size_t> indexes, const Span& rows, const Span& siblings, Paths paths) const;

 private:
  uint32_t level_of(const poly::Band& band) const { return ceil_log2(height_) - ceil_log2(band.height()); }
  void check_heights(uint32_t cap_level) const;
  void plant(uint32_t cap_level);
  void grow(const Forest& forest, const hash::Hash& compression, const RowDigests& row_digests) const;

  FieldId column_field_;
  size_t digest_bytes_;
  // The panels and the forests point to these.
  CudaStreams streams_;
  poly::Bands bands_;
  size_t height_ = 0;
  // The top comes last.
  std::vector<Forest> forests_;
};

}  // namespace zks::merkle
