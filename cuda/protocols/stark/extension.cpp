#include "protocols/stark/extension.hpp"

#include <map>

#include "ops/numbers/field_table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::stark {
namespace {

// The first load and the last use overlap nothing, and each round costs a copy for every pair of members.
constexpr size_t kWantedRounds = 8;
// Of an extended piece. A smaller one does not fill a device.
constexpr size_t kMinPieceBytes = 32 << 20;
constexpr size_t kMaxPieceBytes = 1 << 30;
// The host copies shorter runs of a row-major matrix slowly.
constexpr size_t kMinHostRunBytes = 1024;
// One piece is worked on while another is copied.
constexpr size_t kBuffers = 2;

// For each member, its pieces in order.
using Pieces = std::vector<std::vector<Interval>>;

bool is_in_host_rows(const MatrixBlock& block) {
  return block.span.owner() == nullptr && block.major == Major::kRow && block.columns.size > 1;
}

size_t piece_width(StreamSet members, const Source& source, size_t column_bytes) {
  size_t most_bytes = kMaxPieceBytes;
  for (const auto& stream : members) {
    if (!stream->is_rehearsed())
      most_bytes = std::min(most_bytes, stream->device().account().room_alone() / (2 * kBuffers * members.size()));
  }
  size_t width = std::max(ceil_div(source.columns, members.size() * kWantedRounds), kMinPieceBytes / column_bytes);
  if (std::ranges::any_of(source.blocks, is_in_host_rows))
    width = std::max(width, kMinHostRunBytes / element_bytes(source.domain.field));
  return std::max<size_t>(std::min({width, most_bytes / column_bytes, ceil_div(source.columns, members.size())}), 1);
}

// If every member has whole columns, and nothing else has, each extends its own. Otherwise they take turns.
Pieces deal_pieces(StreamSet members, const Source& source, size_t width) {
  const auto cut = [&](Interval columns, const std::function<void(Interval)>& take) {
    const size_t count = ceil_div(columns.size, width);
    for (size_t i = 0; i < count; ++i) {
      const Interval piece = even_shard(columns.size, count, i);
      take({columns.begin + piece.begin, piece.size});
    }
  };
  Pieces owned(members.size());
  bool all_are_owned = true;
  for (const MatrixBlock& block : source.blocks) {
    const auto owner = std::ranges::find(members, block.span.owner(), [](const auto& one) { return &one->device(); });
    all_are_owned = all_are_owned && owner != members.end() && block.rows.size == source.domain.size();
    if (all_are_owned) cut(block.columns, [&](Interval piece) { owned[owner - members.begin()].push_back(piece); });
  }
  if (all_are_owned && std::ranges::none_of(owned, &std::vector<Interval>::empty)) return owned;
  Pieces dealt(members.size());
  size_t turn = 0;
  cut({0, source.columns}, [&](Interval piece) { dealt[turn++ % members.size()].push_back(piece); });
  return dealt;
}

void copy_overlap(Stream& stream, const MatrixBlock& to, const MatrixBlock& from) {
  if (const std::optional<BlockCopy> part = to.copy_from(from)) copy(stream, part->to, part->from, part->rect);
}

// One member's tables and scratch.
class Extender {
 public:
  // A member that is alone extends straight into its shard.
  Extender(Stream& stream, const Source& source, const Domain& domain, size_t width, const Span& whole_result)
      : stream_(&stream),
        source_(&source),
        extension_(stream, domain, domain.log_size - source.domain.log_size, {source.order, Order::kBitReversed}),
        rows_(domain.size()),
        bytes_(element_bytes(domain.field)),
        whole_result_(whole_result) {
    const bool needs_landing = std::ranges::any_of(source.blocks, is_in_host_rows);
    for (size_t i = 0; i < std::min(kBuffers, ceil_div(source.columns, width)); ++i) {
      if (whole_result.empty()) buffers_[i] = Span::allocate(stream, width * rows_ * bytes_);
      if (needs_landing) landings_[i] = Span::allocate(stream, width * source.domain.size() * bytes_);
    }
  }

  MatrixBlock extend(Interval columns, size_t round) const {
    const size_t column_bytes = rows_ * bytes_;
    const Span buffer =
        whole_result_.empty() ? buffers_[round % kBuffers] : whole_result_.from(columns.begin * column_bytes);
    MatrixBlock piece{buffer.slice(0, columns.size * column_bytes), {0, rows_}, columns, Major::kColumn, bytes_};
    extension_.run(*stream_, {piece.span, columns.size, rows_}, load(piece, landings_[round % kBuffers]));
    return piece;
  }

 private:
  // Finds the piece's values on this device, or copies them to the starts of its columns.
  Batch load(const MatrixBlock& piece, const Span& landing) const {
    const Interval rows{0, source_->domain.size()};
    const Interval columns = piece.columns;
    for (const MatrixBlock& block : source_->blocks) {
      const bool has_all = block.rows.size == rows.size && intersection(block.columns, columns).size == columns.size;
      if (has_all && block.major == Major::kColumn && is_local_to_kernels(*stream_, block.span, bytes_)) {
        const Span values = block.from(0, columns.begin);
        return {values.slice(0, (columns.size - 1) * block.line_bytes + rows.size * bytes_), columns.size,
                block.line_bytes / bytes_};
      }
    }
    for (const MatrixBlock& block : source_->blocks) {
      if (!is_in_host_rows(block)) {
        copy_overlap(stream_->inbound(), piece, block);
        continue;
      }
      // A copy engine brings the rows as they are. A transposing upload is a kernel, and would wait for the hash.
      const Interval shared = intersection(block.columns, columns);
      const MatrixBlock landed{landing, block.rows, shared, Major::kRow, bytes_};
      copy_overlap(stream_->inbound(), landed, block);
      copy_overlap(*stream_, piece, landed);
    }
    return {piece.span, columns.size, rows_};
  }

  Stream* stream_;
  const Source* source_;
  LocalExtension extension_;
  size_t rows_;
  size_t bytes_;
  Span whole_result_;
  Span buffers_[kBuffers];
  Span landings_[kBuffers];
};

// Tells the caller of each run of columns that follows those it knows of.
class Arrivals {
 public:
  Arrivals(StreamSet members, std::span<const MatrixBlock> shards, const ArrivalHandler& handler)
      : members_(members), shards_(shards), handler_(&handler) {}

  void add(Interval columns) { ends_[columns.begin] = columns.end(); }

  void announce() {
    const size_t first = announced_;
    while (ends_.contains(announced_)) announced_ = ends_[announced_];
    for (size_t i = 0; i < shards_.size() && announced_ > first && *handler_; ++i) {
      const MatrixBlock& shard = shards_[i];
      (*handler_)(i, {.stream = members_[i].get(),
                      .rows = shard.rows,
                      .columns = announced_ - first,
                      .spans = {shard.span.slice(first * shard.line_bytes, (announced_ - first) * shard.line_bytes)},
                      .row_stride = shard.element_bytes,
                      .column_stride = shard.line_bytes});
    }
  }

 private:
  StreamSet members_;
  std::span<const MatrixBlock> shards_;
  const ArrivalHandler* handler_;
  std::map<size_t, size_t> ends_;
  size_t announced_ = 0;
};

}  // namespace

Source::Source(const Stream& lead, FieldId field, const Values& values, size_t index) : order(values.order) {
  const std::string name = "matrices[" + std::to_string(index) + "]";
  const size_t bytes = element_bytes(field);
  size_t rows = 0;
  for (const poly::Matrix& matrix : values.matrices) {
    const size_t stored = matrix.width == 0 ? 0 : total_bytes(matrix.parts) / bytes / matrix.width;
    const size_t height = matrix.height != 0 ? matrix.height : stored;
    if (stored == 0 || height > stored || (columns != 0 && height != rows)) {
      fail(Status::kLengthMismatch, "from column ", columns, " on, ", name, " has ", stored, " rows of width ",
           matrix.width, ", but needs ", std::max({rows, height, size_t{1}}), " of at least one element");
    }
    rows = height;
    for (MatrixBlock& block :
         ShardedMatrix{matrix.parts, stored, matrix.width, bytes, matrix.major, matrix.split}.blocks(name.c_str())) {
      check_same_backend(lead, block.span);
      block.rows = intersection(block.rows, {0, rows});
      block.columns.begin += columns;
      if (block.rows.size != 0 && block.columns.size != 0) blocks.push_back(std::move(block));
    }
    columns += matrix.width;
  }
  if (columns == 0) fail(Status::kInvalidArgument, name, " has no columns");
  domain = Domain::standard(field, checked_log2(rows, ("the height of " + name).c_str()));
  domain.shift = values.shift;
  domain.check();
}

std::vector<Interval> row_shards(size_t rows, size_t members) {
  const size_t blocks = std::min(rows, 8 * pow2(ceil_log2(members)));
  std::vector<Interval> shards;
  for (size_t i = 0; i < members; ++i) {
    const Interval some = even_shard(blocks, members, i);
    shards.push_back({some.begin * (rows / blocks), some.size * (rows / blocks)});
  }
  return shards;
}

poly::Matrix extend_to_rows(StreamSet members, const Source& source, uint32_t log_blowup,
                            const ArrivalHandler& on_arrival) {
  const FieldId field = source.domain.field;
  const size_t bytes = element_bytes(field);
  const FieldTable& numbers = table_for<FieldTable>(field);
  // The transforms take the values to be on a subgroup, so the shift is that from their coset to the result's.
  Domain domain = Domain::standard(field, source.domain.log_size + log_blowup);
  domain.shift = numbers.product(numbers.generator(), numbers.inverse(source.domain.canonical_shift()));

  poly::Matrix result{.width = source.columns};
  std::vector<MatrixBlock> shards;
  for (const Interval rows : row_shards(domain.size(), members.size())) {
    result.parts.push_back(allocate_between_steps(*members[shards.size()], rows.size * source.columns * bytes));
    shards.push_back({result.parts.back(), rows, {0, source.columns}, Major::kColumn, bytes});
  }
  const bool is_alone = members.size() == 1;
  const size_t width = piece_width(members, source, domain.size() * bytes);
  const Pieces pieces = deal_pieces(members, source, width);
  Workspace workspace(members);
  const std::vector<Extender> extenders = workspace.reserve(domain.least_table_bytes(), [&] {
    std::vector<Extender> all;
    for (const auto& stream : members)
      all.emplace_back(*stream, source, domain, width, is_alone ? shards[0].span : Span());
    return all;
  });

  Arrivals arrivals(members, shards, on_arrival);
  for (size_t round = 0; round < std::ranges::max(pieces, {}, &std::vector<Interval>::size).size(); ++round) {
    std::vector<std::optional<MatrixBlock>> extended(members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      if (round < pieces[i].size()) extended[i] = extenders[i].extend(pieces[i][round], round);
    }
    // In step s, member i receives from member i + s, so no two want the same link.
    for (size_t step = 0; step < members.size() && !is_alone; ++step) {
      for (size_t i = 0; i < members.size(); ++i) {
        if (const auto& piece = extended[(i + step) % members.size()])
          copy_overlap(members[i]->inbound(), shards[i], *piece);
      }
    }
    // A stream that waited for this round's copies could not extend the next piece meanwhile.
    if (!is_alone) arrivals.announce();
    for (const std::optional<MatrixBlock>& piece : extended) {
      if (piece) arrivals.add(piece->columns);
    }
    if (is_alone) arrivals.announce();
  }
  arrivals.announce();
  return result;
}

}  // namespace zks::stark
