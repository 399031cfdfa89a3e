#include "ops/encoding/format.hpp"

namespace zks {
namespace {

constexpr RecordFlags flags_of(uint8_t mask, uint8_t smaller_y, uint8_t larger_y, uint8_t infinity) {
  return {std::byte{mask}, std::byte{smaller_y}, std::byte{larger_y}, std::byte{infinity}};
}

// Three bits: compressed, infinity and larger y. Only a compressed point may have the last.
constexpr RecordFlags kZcashCompressed = flags_of(0xe0, 0x80, 0xa0, 0xc0);
constexpr RecordFlags kZcashUncompressed = flags_of(0xe0, 0x00, 0x00, 0x40);
// gnark's where only two bits are free. They leave no value for an uncompressed infinity.
constexpr RecordFlags kTwoBitCompressed = flags_of(0xc0, 0x80, 0xc0, 0x40);
constexpr RecordFlags kTwoBitUncompressed = flags_of(0xc0, 0x00, 0x00, 0x00);
// arkworks writes the sign even beside y, and ignores it there when it reads.
constexpr RecordFlags kArkworksFlags = flags_of(0xc0, 0x00, 0x80, 0x40);

size_t numbers_in_record(const GroupShape& group, bool is_compressed) { return group.degree * (is_compressed ? 1 : 2); }

RecordFormat big_endian(const GroupShape& group, bool is_compressed, PointFormat format) {
  const size_t number_bytes = 8 * ceil_div(group.modulus_bits, size_t{64});
  const size_t free_bits = 8 * number_bytes - group.modulus_bits;
  if (free_bits < 2) {
    fail(Status::kUnsupported, group.name, " has no gnark format, whose flags need 2 bits above a modulus that leaves ",
         free_bits, ": use the arkworks format");
  }
  const RecordFlags three_bits = is_compressed ? kZcashCompressed : kZcashUncompressed;
  const RecordFlags two_bits = is_compressed ? kTwoBitCompressed : kTwoBitUncompressed;
  return {.order = ByteOrder::kBig,
          .is_compressed = is_compressed,
          .flags = free_bits >= 3 ? three_bits : two_bits,
          .number_bytes = number_bytes,
          .bytes = numbers_in_record(group, is_compressed) * number_bytes,
          .zeros_are_infinity = format != PointFormat::kZcash};
}

RecordFormat little_endian(const GroupShape& group, bool is_compressed) {
  const size_t number_bytes = ceil_div(group.modulus_bits, size_t{8});
  const size_t last_number_bytes = ceil_div(group.modulus_bits + 2, size_t{8});
  return {.order = ByteOrder::kLittle,
          .is_compressed = is_compressed,
          .flags = kArkworksFlags,
          .number_bytes = number_bytes,
          .bytes = (numbers_in_record(group, is_compressed) - 1) * number_bytes + last_number_bytes,
          .zeros_are_infinity = true};
}

}  // namespace

RecordFormat record_format(const GroupShape& group, PointFormat format, Compression compression) {
  const bool is_compressed = compression == Compression::kCompressed;
  if (format == PointFormat::kZcash && !group.has_zcash_format) {
    fail(Status::kUnsupported, group.name,
         " has no Zcash format: use that of the library that reads or wrote the points");
  }
  if (format == PointFormat::kArkworks && !group.has_zcash_format) return little_endian(group, is_compressed);
  return big_endian(group, is_compressed, format);
}

}  // namespace zks
