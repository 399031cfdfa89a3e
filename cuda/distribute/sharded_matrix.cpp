#include "distribute/sharded_matrix.hpp"

namespace zks {
namespace {

constexpr size_t kMaxElementBytes = 4096;

// Some rows of some columns, as they lie in memory. A line is a row of a row-major block, and else a column.
struct Block {
  Span span;
  Interval rows;
  Interval columns;
  Major major;
  size_t element_bytes;
  size_t line_bytes = (major == Major::kRow ? columns.size : rows.size) * element_bytes;

  Span from(size_t row, size_t column) const {
    const auto [line, within] = major == Major::kRow ? std::pair{row - rows.begin, column - columns.begin}
                                                     : std::pair{column - columns.begin, row - rows.begin};
    return span.from(line * line_bytes + within * element_bytes);
  }
};

Interval common(Interval a, Interval b) {
  const size_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end(), b.end())) - begin};
}

std::vector<Block> blocks_of(const ShardedMatrix& matrix, const char* name) {
  const bool by_rows = matrix.split == Split::kByRows;
  std::vector<Block> blocks;
  for (const Interval part : matrix.parts(name)) {
    blocks.push_back({matrix.shards[blocks.size()], by_rows ? part : Interval{0, matrix.rows},
                      by_rows ? Interval{0, matrix.columns} : part, matrix.major, matrix.element_bytes});
  }
  return blocks;
}

void add_copies(CopyList& copies, Workers workers, const Block& to, std::span<const Block> sources) {
  for (const Block& from : sources) {
    const Interval rows = common(to.rows, from.rows);
    const Interval columns = common(to.columns, from.columns);
    if (rows.size == 0 || columns.size == 0) continue;
    const auto [lines, within] = from.major == Major::kRow ? std::pair{rows, columns} : std::pair{columns, rows};
    copies.add(workers, to.from(rows.begin, columns.begin), from.from(rows.begin, columns.begin),
               {.width = within.size * from.element_bytes,
                .rows = lines.size,
                .to_pitch = to.line_bytes,
                .from_pitch = from.line_bytes,
                .transposed_item = to.major != from.major ? from.element_bytes : 0});
  }
}

}  // namespace

std::vector<Interval> ShardedMatrix::parts(const char* name) const {
  if (element_bytes == 0 || element_bytes > kMaxElementBytes) {
    fail(Status::kInvalidArgument, name, " has elements of ", element_bytes, " bytes, not of 1 to ", kMaxElementBytes);
  }
  const size_t bytes = checked_product(checked_product(rows, columns, name), element_bytes, name);
  if (bytes != total_bytes(shards)) {
    fail(Status::kLengthMismatch, name, " has ", total_bytes(shards), " bytes, but ", rows, " rows of ", columns,
         " columns need ", bytes);
  }
  const bool by_rows = split == Split::kByRows;
  const size_t line_bytes = bytes == 0 ? 1 : bytes / (by_rows ? rows : columns);
  std::vector<Interval> parts;
  for (const Span& shard : shards) {
    if (shard.size() % line_bytes != 0) {
      fail(Status::kLengthMismatch, "shard ", parts.size(), " of ", name, " has ", shard.size(),
           " bytes, which is no whole number of ", by_rows ? "rows" : "columns", " of ", line_bytes);
    }
    parts.push_back({parts.empty() ? 0 : parts.back().end(), shard.size() / line_bytes});
  }
  return parts;
}

void copy_matrix(const ShardedMatrix& to, const ShardedMatrix& from) {
  const TraceRange trace("zks::copy_matrix");
  const std::vector<Block> targets = blocks_of(to, "destination");
  const std::vector<Block> sources = blocks_of(from, "source");
  if (to.rows != from.rows || to.columns != from.columns || to.element_bytes != from.element_bytes) {
    fail(Status::kLengthMismatch, "destination is ", to.rows, " x ", to.columns, " elements of ", to.element_bytes,
         " bytes but source is ", from.rows, " x ", from.columns, " of ", from.element_bytes);
  }
  check_apart(from.shards, to.shards);
  // The side with more shards has more streams to work side by side.
  const Workers workers = targets.size() < sources.size() ? Workers::kSources : Workers::kDestinations;
  CopyList copies;
  for (const Block& target : targets) add_copies(copies, workers, target, sources);
  copies.run();
}

void fetch_neighbours(Shards halos, const ShardedMatrix& matrix, Neighbours side) {
  const TraceRange trace("zks::fetch_neighbours");
  const std::vector<Block> blocks = blocks_of(matrix, "matrix");
  if (matrix.split != Split::kByRows) {
    fail(Status::kInvalidArgument, "the matrix is split by columns, so each shard has all its rows already");
  }
  check_same_length(halos.size(), "halos", blocks.size(), "the list of shards");
  check_apart(matrix.shards, halos);
  CopyList copies;
  for (size_t i = 0; i < halos.size(); ++i) {
    if (halos[i].empty()) continue;
    if (total_bytes(matrix.shards) == 0) fail(Status::kLengthMismatch, "an empty matrix has no rows for a halo");
    const size_t count = count_elements(halos[i], matrix.columns * matrix.element_bytes, "a halo");
    const Block halo{halos[i], {0, count}, {0, matrix.columns}, matrix.major, matrix.element_bytes};
    const Interval own = blocks[i].rows;
    const size_t first = side == Neighbours::kAfter ? own.end() : own.begin + matrix.rows - count % matrix.rows;
    // One stretch each time that the rows wrap around.
    for (size_t done = 0; done < count;) {
      Block stretch = halo;
      stretch.span = halo.from(done, 0);
      stretch.rows.begin = (first + done) % matrix.rows;
      stretch.rows.size = std::min(count - done, matrix.rows - stretch.rows.begin);
      add_copies(copies, Workers::kDestinations, stretch, blocks);
      done += stretch.rows.size;
    }
  }
  copies.run();
}

}  // namespace zks
