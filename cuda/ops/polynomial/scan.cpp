// Prefix sums, prefix products and division by x - z. See scan_kernels.hpp for the method on one device.
//
// Shards go up side by side to their totals. The first shard's stream joins those into the state in which each shard
// begins, and the shards come down side by side. So only an element for each column crosses between devices.
#include "ops/polynomial/bands.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/polynomial.hpp"
#include "ops/polynomial/table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::poly {
namespace {

// What all the columns of a call share.
struct Scanning {
  const PolynomialTable& table;
  size_t element_bytes;
  Recurrence recurrence;
  bool is_inclusive;
  bool is_narrow;
  bool has_one_point;

  Span of_columns(const Span& elements, Interval columns) const {
    return elements.empty() ? Span() : elements.slice(columns.begin * element_bytes, columns.size * element_bytes);
  }

  // Long chunks leave less for the levels above, and short ones give a small level more threads and less depth.
  size_t chunk_rows(const Panel& level) const {
    return level.cells() >= pow2(21) ? max_chunk_rows(element_bytes) : kMinChunkRows;
  }

  Walk walk(Op& op, const Span& points) const { return {recurrence, op.read(points), has_one_point ? 0U : 1U}; }
};

// The levels of one panel.
class Pyramid {
 public:
  // Goes up, which writes only scratch.
  Pyramid(const Scanning& scanning, const Panel& out, const Panel& in, Span points, bool needs_totals)
      : scanning_(scanning), out_(out), points_(std::move(points)), levels_{{in, 1}} {
    for (;;) {
      const Level& top = levels_.back();
      const size_t chunks = ceil_div(top.panel.rows.size, scanning.chunk_rows(top.panel));
      if (chunks == 1 && !needs_totals) return;
      Panel above = in.allocate_like(chunks, scanning.element_bytes);
      Op op(stream(), top.panel.length());
      scanning.table.launch(op, above.cells(), pass_over(op, levels_.size() - 1, &above));
      if (chunks == 1) {
        totals_ = above.spans[0];
        return;
      }
      levels_.push_back({std::move(above), top.span * scanning.chunk_rows(top.panel)});
    }
  }

  Stream& stream() const { return *out_.stream; }
  size_t rows() const { return out_.rows.size; }
  const Span& points() const { return points_; }
  // An element for each column.
  const Span& totals() const { return totals_; }

  // Both have an element for each column, or are empty.
  void come_down(const Span& starts, const Span& ends) const {
    for (size_t level = levels_.size(); level-- > 0;) {
      const Panel* above = level + 1 < levels_.size() ? &levels_[level + 1].panel : nullptr;
      Op op(stream(), levels_[level].panel.length());
      ScanPass pass = pass_over(op, level, above);
      pass.out = (level == 0 ? out_ : levels_[level].panel).write(op);
      pass.starts = op.read(starts);
      if (level == 0) {
        pass.is_inclusive = scanning_.is_inclusive;
        pass.ends = op.write(ends);
      }
      scanning_.table.launch(op, above != nullptr ? above->cells() : out_.columns, pass);
    }
  }

 private:
  struct Level {
    Panel panel;
    // As in ScanPass.
    size_t span;
  };

  ScanPass pass_over(Op& op, size_t level, const Panel* above) const {
    const auto& [panel, span] = levels_[level];
    return {.walk = scanning_.walk(op, points_),
            .in = panel.read(op),
            .is_narrow = level == 0 && scanning_.is_narrow,
            .log_chunk_rows = ceil_log2(scanning_.chunk_rows(panel)),
            .span = span,
            .last_span = rows() - (panel.rows.size - 1) * span,
            .above = above != nullptr ? above->write(op) : WritePanel()};
  }

  const Scanning& scanning_;
  Panel out_;
  Span points_;
  std::vector<Level> levels_;
  Span totals_;
};

// The shards of one band, in the order of the walk. Only `come_down` writes anything but scratch.
class BandScan {
 public:
  BandScan(const Scanning& scanning, const Band& out, const Band& in, Replicas& points)
      : scanning_(scanning), columns_(out.columns) {
    const size_t count = out.panels.size();
    for (size_t step = 0; step < count; ++step) {
      const size_t i = scanning.recurrence == Recurrence::kHorner ? count - 1 - step : step;
      const Span& all = points.on(*out.panels[i].stream);
      shards_.emplace_back(scanning, out.panels[i], in.panels[i],
                           scanning.has_one_point ? all : scanning.of_columns(all, columns_), count > 1);
    }
  }

  void join(Replicas& starts, bool needs_ends) {
    if (needs_ends) ends_ = Span::allocate(shards_.back().stream(), row_bytes());
    Stream& lead = shards_[0].stream();
    starts_ = {scanning_.of_columns(starts.on(lead), columns_)};
    if (shards_.size() == 1) return;
    const Span states = Span::allocate(lead, shards_.size() * row_bytes());
    std::vector<uint64_t> rows;
    for (const Pyramid& shard : shards_) {
      copy(lead, states.slice(rows.size() * row_bytes(), row_bytes()), shard.totals());
      rows.push_back(shard.rows());
    }
    Op op(lead, Length::kShort);
    scanning_.table.launch(op, columns_.size,
                           JoinPass{.walk = scanning_.walk(op, shards_[0].points()),
                                    .columns = columns_.size,
                                    .shards = shards_.size(),
                                    .shard_rows = op.read<uint64_t>(copy_of(lead, on_host(rows))),
                                    .states = op.write(states),
                                    .starts = op.read(starts_[0])});
    for (size_t i = 1; i < shards_.size(); ++i)
      starts_.push_back(copy_of(shards_[i].stream(), states.slice(i * row_bytes(), row_bytes())));
  }

  void come_down() const {
    for (size_t i = 0; i < shards_.size(); ++i)
      shards_[i].come_down(starts_[i], i + 1 == shards_.size() ? ends_ : Span());
  }

  void deliver(const Span& ends) const {
    if (!ends.empty()) copy(shards_.back().stream(), scanning_.of_columns(ends, columns_), ends_);
  }

 private:
  size_t row_bytes() const { return columns_.size * scanning_.element_bytes; }

  const Scanning& scanning_;
  Interval columns_;
  std::vector<Pyramid> shards_;
  std::vector<Span> starts_;
  Span ends_;
};

void run(const Scanning& scanning, const Operands& operands, const PairedBands& bands, const Span& points,
         const Span& starts, const Span& ends) {
  Workspace workspace(operands.streams());
  const std::vector<BandScan> scans = workspace.reserve(0, [&] {
    const Bands outputs = prepared(bands.outputs);
    const Bands inputs = prepared(bands.inputs);
    Replicas point_replicas(points);
    Replicas start_replicas(starts);
    std::vector<BandScan> all;
    all.reserve(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) all.emplace_back(scanning, outputs[i], inputs[i], point_replicas);
    for (BandScan& scan : all) scan.join(start_replicas, !ends.empty());
    return all;
  });
  overwriting_input([&] {
    for (const BandScan& scan : scans) scan.come_down();
    for (const BandScan& scan : scans) scan.deliver(ends);
  });
}

}  // namespace

void scan(const ScanRequest& request) {
  const TraceRange trace("zks::scan");
  const Scanning scanning{.table = table_for<PolynomialTable>(request.field),
                          .element_bytes = element_bytes(request.field),
                          .recurrence = request.op == ScanOp::kSum ? Recurrence::kSum : Recurrence::kProduct,
                          .is_inclusive = request.prefix == Prefix::kInclusive};
  const Operands operands({{"output", request.output}, {"totals", request.totals}},
                          {{"input", request.input}, {"starts", request.starts}});
  const PairedBands bands(operands, {request.output, scanning.element_bytes, "output"},
                          {request.input.empty() ? request.output : request.input, scanning.element_bytes, "input"});
  const size_t columns = column_count(bands.outputs);
  check_empty_or_length(request.field, request.starts, columns, "starts", "one for each column");
  check_empty_or_length(request.field, request.totals, columns, "totals", "one for each column");
  check_constants(request.field, request.starts, "starts");
  run(scanning, operands, bands, {}, request.starts, request.totals);
}

void divide_columns_by_linear(const LinearDivision& request) {
  const TraceRange trace("zks::divide_columns_by_linear");
  const PolynomialTable& table = table_for<PolynomialTable>(request.field);
  check_subfield(request.field, request.column_field, "column_field");
  const bool is_narrow = request.column_field != request.field;
  if (is_narrow && request.dividends.empty())
    fail(Status::kInvalidArgument, "columns of a subfield cannot be divided in place: give dividends and quotients");
  const size_t points = check_constants(request.field, request.points, "points");
  const Scanning scanning{.table = table,
                          .element_bytes = element_bytes(request.field),
                          .recurrence = Recurrence::kHorner,
                          .is_narrow = is_narrow,
                          .has_one_point = points == 1};
  const Operands operands({{"quotients", request.quotients}, {"remainders", request.remainders}},
                          {{"dividends", request.dividends}, {"points", request.points}});
  const PairedBands bands(operands, {request.quotients, scanning.element_bytes, "quotients"},
                          {request.dividends.empty() ? request.quotients : request.dividends,
                           element_bytes(request.column_field), "dividends"});
  const size_t columns = column_count(bands.outputs);
  if (points != 1 && points != columns)
    fail(Status::kLengthMismatch, "points has length ", points, " but must have 1, or ", columns,
         ": one for each column");
  check_empty_or_length(request.field, request.remainders, columns, "remainders", "one for each column");
  run(scanning, operands, bands, request.points, {}, request.remainders);
}

}  // namespace zks::poly
