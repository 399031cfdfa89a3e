#include "distribute/sharded_matrix.hpp"

namespace zks {
namespace {

constexpr size_t kMaxElementBytes = 4096;

void add_copies(CopyList& copies, Workers workers, const MatrixBlock& to, std::span<const MatrixBlock> sources) {
  for (const MatrixBlock& from : sources) {
    if (const std::optional<BlockCopy> part = to.copy_from(from)) copies.add(workers, part->to, part->from, part->rect);
  }
}

}  // namespace

Span MatrixBlock::from(size_t row, size_t column) const {
  const auto [line, within] = major == Major::kRow ? std::pair{row - rows.begin, column - columns.begin}
                                                   : std::pair{column - columns.begin, row - rows.begin};
  return span.from(line * line_bytes + within * element_bytes);
}

std::optional<BlockCopy> MatrixBlock::copy_from(const MatrixBlock& source) const {
  const Interval down = intersection(rows, source.rows);
  const Interval across = intersection(columns, source.columns);
  if (down.size == 0 || across.size == 0) return std::nullopt;
  const auto [lines, within] = source.major == Major::kRow ? std::pair{down, across} : std::pair{across, down};
  return BlockCopy{from(down.begin, across.begin),
                   source.from(down.begin, across.begin),
                   {.width = within.size * element_bytes,
                    .rows = lines.size,
                    .to_pitch = line_bytes,
                    .from_pitch = source.line_bytes,
                    .transposed_item = major != source.major ? element_bytes : 0}};
}

std::vector<MatrixBlock> ShardedMatrix::blocks(const char* name) const {
  const bool by_rows = split == Split::kByRows;
  std::vector<MatrixBlock> all;
  for (const Interval part : parts(name)) {
    all.push_back({shards[all.size()], by_rows ? part : Interval{0, rows}, by_rows ? Interval{0, columns} : part, major,
                   element_bytes});
  }
  return all;
}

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
  const std::vector<MatrixBlock> targets = to.blocks("destination");
  const std::vector<MatrixBlock> sources = from.blocks("source");
  if (to.rows != from.rows || to.columns != from.columns || to.element_bytes != from.element_bytes) {
    fail(Status::kLengthMismatch, "destination is ", to.rows, " x ", to.columns, " elements of ", to.element_bytes,
         " bytes but source is ", from.rows, " x ", from.columns, " of ", from.element_bytes);
  }
  check_apart(from.shards, to.shards);
  // The side with more shards has more streams to work side by side.
  const Workers workers = targets.size() < sources.size() ? Workers::kSources : Workers::kDestinations;
  CopyList copies;
  for (const MatrixBlock& target : targets) add_copies(copies, workers, target, sources);
  copies.run();
}

void fetch_neighbours(Shards halos, const ShardedMatrix& matrix, Neighbours side) {
  const TraceRange trace("zks::fetch_neighbours");
  const std::vector<MatrixBlock> blocks = matrix.blocks("matrix");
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
    const MatrixBlock halo{halos[i], {0, count}, {0, matrix.columns}, matrix.major, matrix.element_bytes};
    const Interval own = blocks[i].rows;
    const size_t first = side == Neighbours::kAfter ? own.end() : own.begin + matrix.rows - count % matrix.rows;
    // One stretch each time that the rows wrap around.
    for (size_t done = 0; done < count;) {
      MatrixBlock stretch = halo;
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
