// The formats in which other libraries exchange points, each described as the layout of one point's record.
//
// A record is x, or x then y, as plain integers. Its flags lie in the top bits of one byte, which the modulus leaves
// free:
//
//   big-endian      [flags x.c1] [x.c0] [y.c1] [y.c0]
//   little-endian   [x.c0] [x.c1] [y.c0] [y.c1 flags]
#pragma once

#include "math/bits.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks {

// The values are those of zks_point_format and zks_compression.
enum class PointFormat : uint8_t { kArkworks, kGnark, kZcash };
enum class Compression : uint8_t { kCompressed, kUncompressed };

// The values that the bits under `mask` may have. Of y and -y, the larger is that with the larger integer; in an
// extension the last coefficient that is not zero decides.
struct RecordFlags {
  std::byte mask;
  std::byte smaller_y;
  std::byte larger_y;
  std::byte infinity;
};

struct RecordFormat {
  ByteOrder order;
  bool is_compressed;
  RecordFlags flags;
  // Of one element of the base field, and of the record, which may have a last byte for the flags alone.
  size_t number_bytes;
  size_t bytes;
  // Whether the coordinates (0, 0) stand for infinity even without its flag.
  bool zeros_are_infinity;

  size_t flag_position() const { return order == ByteOrder::kBig ? 0 : bytes - 1; }
};

// All that the formats need to know of a group.
struct GroupShape {
  const char* name;
  size_t modulus_bits;
  // Of a coordinate over the base field.
  size_t degree;
  bool has_zcash_format;
};

// Fails if the group has no such format.
RecordFormat record_format(const GroupShape& group, PointFormat format, Compression compression);

}  // namespace zks
