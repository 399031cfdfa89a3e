// Points in the formats of other libraries.
#include "host_bytes.hpp"
#include "ops/encoding/table.hpp"

using namespace zks;
using namespace zks::ffi;

namespace {

struct Encoding {
  const EncodingTable* table;
  RecordFormat format;
  PointCheck check;
  size_t point_bytes;
};

Encoding encoding_of(const zks_point_encoding* pointer) {
  const zks_point_encoding request = read_struct(pointer, "encoding");
  const GroupId group{request.group};
  const EncodingTable& table = table_for<EncodingTable>(group);
  return {.table = &table,
          .format = record_format(table.shape(), choice<PointFormat::kZcash>(request.format, "encoding->format"),
                                  choice<Compression::kUncompressed>(request.compression, "encoding->compression")),
          .check = choice<PointCheck::kReducedOnly>(request.check, "encoding->check"),
          .point_bytes = point_bytes(group)};
}

void check_sides(const Encoding& encoding, const Span& points, const Span& records) {
  const size_t count = count_elements(records, encoding.format.bytes, "bytes");
  check_same_length(count_elements(points, encoding.point_bytes, "points"), "points", count, "the encoded list");
  check_disjoint(points, "points", records, "bytes");
}

}  // namespace

zks_status zks_point_encoded_size(const zks_point_encoding* encoding, size_t* size) {
  return pure_call([&] { required(size, "size") = encoding_of(encoding).format.bytes; });
}

zks_status zks_points_decode(const zks_point_encoding* encoding, void* points, size_t points_size, const void* bytes,
                             size_t bytes_size) {
  return pure_call([&] {
    const Encoding chosen = encoding_of(encoding);
    const Span out = host_span(points, points_size, "points");
    const Span in = host_span(bytes, bytes_size, "bytes");
    check_sides(chosen, out, in);
    chosen.table->decode(chosen.format, chosen.check, bytes_of(out), bytes_of(in));
  });
}

zks_status zks_points_encode(const zks_point_encoding* encoding, void* bytes, size_t bytes_size, const void* points,
                             size_t points_size) {
  return pure_call([&] {
    const Encoding chosen = encoding_of(encoding);
    const Span out = host_span(bytes, bytes_size, "bytes");
    const Span in = host_span(points, points_size, "points");
    check_sides(chosen, in, out);
    chosen.table->encode(chosen.format, bytes_of(out), bytes_of(in));
  });
}
