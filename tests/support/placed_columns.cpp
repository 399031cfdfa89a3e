#include "support/placed_columns.hpp"

namespace zks::test {
namespace {

constexpr uint8_t kSpareByte = 0x11;

bool is_split_by_columns(Form form) { return form == Form::kColumnMajor || form == Form::kRowMajorColumnShards; }

std::vector<Interval> random_cuts(std::mt19937_64& random, size_t items, size_t parts) {
  std::vector<uint64_t> weights(parts);
  for (uint64_t& weight : weights) weight = random() % 4;
  ++weights[random() % parts];
  return weighted_shards(items, weights);
}

}  // namespace

PlacedColumns::PlacedColumns(StreamSet streams, uint64_t seed, std::span<const ColumnShape> shapes,
                             const HostColumns& columns)
    : element_bytes_(columns[0].size() / shapes[0].height) {
  std::mt19937_64 random(seed);
  for (const ColumnShape& shape : shapes) {
    const size_t first = heights_.size();
    heights_.insert(heights_.end(), shape.width, shape.height);
    const size_t items = is_split_by_columns(shape.form) ? shape.width : shape.height + shape.spare_rows;
    const std::vector<Interval> cuts = random_cuts(random, items, streams.size());
    const size_t width = shape.form == Form::kVectors ? 1 : shape.width;
    for (size_t column = 0; column < shape.width; column += width)
      place(streams, cuts, shape, {first + column, width}, columns);
  }
}

PlacedColumns::PlacedColumns(StreamSet streams, uint64_t seed, const Data& column, size_t element_bytes)
    : PlacedColumns(streams, seed, std::array{ColumnShape{Form::kVectors, 1, column.size() / element_bytes}},
                    {column}) {}

void PlacedColumns::place(StreamSet streams, std::span<const Interval> cuts, const ColumnShape& shape, Interval columns,
                          const HostColumns& data) {
  const bool by_columns = is_split_by_columns(shape.form);
  const bool row_major = shape.form == Form::kRowMajor || shape.form == Form::kRowMajorColumnShards;
  poly::Matrix matrix{.width = columns.size,
                      .height = shape.spare_rows > 0 ? shape.height : 0,
                      .major = row_major ? Major::kRow : Major::kColumn,
                      .split = by_columns ? Split::kByColumns : Split::kByRows};
  for (size_t i = 0; i < cuts.size(); ++i) {
    Part part{.rows = by_columns ? Interval{0, shape.height + shape.spare_rows} : cuts[i],
              .columns = by_columns ? Interval{columns.begin + cuts[i].begin, cuts[i].size} : columns,
              .major = matrix.major};
    Data stored(part.rows.size * part.columns.size * element_bytes_, kSpareByte);
    const size_t rows = std::min(part.rows.end(), shape.height) - std::min(part.rows.begin, shape.height);
    for (size_t column = 0; rows > 0 && column < part.columns.size; ++column) {
      copy_rect(&stored[part.index(0, column) * element_bytes_],
                &data[part.columns.begin + column][part.rows.begin * element_bytes_],
                {element_bytes_, rows, part.index(1, 0) * element_bytes_, element_bytes_});
    }
    part.span = upload(*streams[i], stored);
    matrix.parts.push_back(part.span);
    if (!stored.empty()) parts_.push_back(part);
  }
  matrices_.push_back(matrix);
}

HostColumns PlacedColumns::download() const {
  HostColumns columns(heights_.size());
  for (const Part& part : parts_) {
    const Data stored = test::download(part.span);
    for (size_t i = 0; i < part.columns.size; ++i) {
      Data& column = columns[part.columns.begin + i];
      column.resize(part.rows.end() * element_bytes_);
      copy_rect(&column[part.rows.begin * element_bytes_], &stored[part.index(0, i) * element_bytes_],
                {element_bytes_, part.rows.size, element_bytes_, part.index(1, 0) * element_bytes_});
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const size_t bytes = heights_[i] * element_bytes_;
    const size_t spare = columns[i].size() - bytes;
    EXPECT_TRUE(same(test::part(columns[i], bytes, spare), Data(spare, kSpareByte)))
        << "the spare rows of column " << i;
    columns[i].resize(bytes);
  }
  return columns;
}

}  // namespace zks::test
