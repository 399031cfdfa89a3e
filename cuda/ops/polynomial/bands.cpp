#include "ops/polynomial/bands.hpp"

#include "ops/polynomial/constants.hpp"

namespace zks::poly {
namespace {

Panel panel_of(Stream& stream, const Span& span, Interval rows, size_t columns, Major major, size_t element_bytes) {
  const bool is_row_major = major == Major::kRow && columns > 1;
  return {.stream = &stream,
          .rows = rows,
          .columns = columns,
          .spans = {span},
          .row_stride = is_row_major ? columns * element_bytes : element_bytes,
          .column_stride = is_row_major ? element_bytes : span.size() / columns};
}

// Makes a band of each matrix, or of each part of one that is split by columns.
class Cutter {
 public:
  Cutter(const Operands& operands, size_t element_bytes, const char* name)
      : operands_(operands), element_bytes_(element_bytes), name_(name) {}

  Bands cut(Matrices matrices) && {
    if (matrices.empty()) fail(Status::kInvalidArgument, name_, " has no columns");
    for (; index_ < matrices.size(); ++index_) cut(matrices[index_]);
    return std::move(bands_);
  }

 private:
  void cut(const Matrix& matrix) {
    if (matrix.width == 0) refuse(Status::kInvalidArgument, "has width 0; that of a vector is 1");
    const size_t stored_rows = whole_lines(total_bytes(matrix.parts), matrix.width, "rows of width ");
    if (stored_rows == 0) refuse(Status::kLengthMismatch, "has no rows");
    if (matrix.height > stored_rows)
      refuse(Status::kLengthMismatch, "has ", stored_rows, " rows, but its height is given as ", matrix.height);
    const size_t height = matrix.height != 0 ? matrix.height : stored_rows;
    if (matrix.split == Split::kByRows) start_band(matrix.width);
    size_t row = 0;
    for (const Span& part : matrix.parts) {
      if (part.empty()) continue;
      Stream& stream = operands_.stream_for(part, element_bytes_, name_);
      if (matrix.split == Split::kByColumns) {
        start_band(whole_lines(part.size(), stored_rows, "columns of height "));
        add_panel(stream, part, {0, height}, matrix.major);
      } else {
        const size_t rows = whole_lines(part.size(), matrix.width, "rows of width ");
        if (row < height) add_panel(stream, part, {row, std::min(rows, height - row)}, matrix.major);
        row += rows;
      }
    }
  }

  void start_band(size_t columns) { bands_.push_back({{bands_.empty() ? 0 : column_count(bands_), columns}, {}}); }

  void add_panel(Stream& stream, const Span& part, Interval rows, Major major) {
    Band& band = bands_.back();
    band.panels.push_back(panel_of(stream, part, rows, band.columns.size, major, element_bytes_));
  }

  size_t whole_lines(size_t bytes, size_t length, const char* lines) const {
    if (bytes % element_bytes_ != 0 || bytes / element_bytes_ % length != 0) {
      refuse(Status::kLengthMismatch, "has ", bytes, " bytes in all or in a part, which is no whole number of ", lines,
             length, " with elements of ", element_bytes_, " bytes");
    }
    return bytes / element_bytes_ / length;
  }

  template <class... Parts>
  [[noreturn]] void refuse(Status status, const Parts&... parts) const {
    fail(status, name_, "[", index_, "] ", parts...);
  }

  const Operands& operands_;
  size_t element_bytes_;
  const char* name_;
  size_t index_ = 0;
  Bands bands_;
};

bool has_same_rows(const Panel& a, const Panel& b) { return a.rows.size == b.rows.size; }

// Whether `next` is a vector that can share the launches of the vectors before it, on the streams of the first.
bool can_join(const Band& band, const Band& next) {
  const auto fits = [](const Panel& a, const Panel& b) {
    return &a.stream->device() == &b.stream->device() && has_same_rows(a, b);
  };
  return next.columns.size == 1 && band.panels[0].spans.size() == band.columns.size &&
         std::ranges::equal(band.panels, next.panels, fits);
}

void append(Bands& bands, Band next, bool joins) {
  if (!joins) return bands.push_back(std::move(next));
  Band& band = bands.back();
  ++band.columns.size;
  for (size_t i = 0; i < band.panels.size(); ++i) {
    Panel& panel = band.panels[i];
    panel.spans.push_back(std::move(next.panels[i].spans[0]));
    panel.columns = band.columns.size;
    panel.column_stride = 0;
  }
}

std::string shape_of(const Band& band) {
  std::string shape = "width " + std::to_string(band.columns.size) + " and parts of";
  for (const Panel& panel : band.panels) shape.append(" ").append(std::to_string(panel.rows.size));
  return shape + " rows";
}

template <class Byte>
PanelView<Byte> view_of(const Panel& panel, Op& op, View<Byte> (Op::*declare)(const Span&)) {
  for (size_t i = 1; i < panel.spans.size(); ++i) (op.*declare)(panel.spans[i]);
  return {.origin = (op.*declare)(panel.spans[0]),
          .rows = {panel.rows.size, panel.row_stride},
          .columns = {panel.columns, panel.column_stride, op.read<uint64_t>(panel.offsets)},
          .is_row_major = panel.is_row_major()};
}

}  // namespace

Panel Panel::allocate_like(size_t height, size_t element_bytes) const {
  return panel_of(*stream, Span::allocate(*stream, height * columns * element_bytes), {0, height}, columns,
                  is_row_major() ? Major::kRow : Major::kColumn, element_bytes);
}

ReadPanel Panel::read(Op& op) const { return view_of(*this, op, &Op::read<std::byte>); }
WritePanel Panel::write(Op& op) const { return view_of(*this, op, &Op::write<std::byte>); }

Bands bands_of(const Operands& operands, Matrices matrices, size_t element_bytes, const char* name) {
  Bands bands;
  for (Band& band : Cutter(operands, element_bytes, name).cut(matrices)) {
    const bool joins = !bands.empty() && can_join(bands.back(), band);
    append(bands, std::move(band), joins);
  }
  return bands;
}

Band band_of(const Operands& operands, Shards parts, size_t element_bytes, const char* name) {
  Band band{{0, 1}, {}};
  for (const Span& part : parts) {
    if (part.empty()) continue;
    const Interval rows{band.panels.empty() ? 0 : band.height(), part.size() / element_bytes};
    band.panels.push_back(
        panel_of(operands.stream_for(part, element_bytes, name), part, rows, 1, Major::kColumn, element_bytes));
  }
  if (band.panels.empty()) fail(Status::kLengthMismatch, name, " has no elements");
  return band;
}

PairedBands::PairedBands(const Operands& operands, Side output, Side input) {
  Bands to = Cutter(operands, output.element_bytes, output.name).cut(output.matrices);
  Bands from = Cutter(operands, input.element_bytes, input.name).cut(input.matrices);
  if (column_count(to) != column_count(from)) {
    fail(Status::kLengthMismatch, output.name, " has ", column_count(to), " columns but ", input.name, " has ",
         column_count(from));
  }
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i].columns.size != from[i].columns.size ||
        !std::ranges::equal(to[i].panels, from[i].panels, has_same_rows)) {
      fail(Status::kLengthMismatch, "from column ", to[i].columns.begin, " on, ", output.name, " has ", shape_of(to[i]),
           " but ", input.name, " has ", shape_of(from[i]));
    }
    for (size_t j = 0; j < to[i].panels.size(); ++j) {
      Panel& panel = from[i].panels[j];
      panel.stream = to[i].panels[j].stream;
      check_kernel_operand(*panel.stream, panel.spans[0], input.element_bytes, input.name);
    }
    const bool joins = i > 0 && can_join(outputs.back(), to[i]);
    append(outputs, std::move(to[i]), joins);
    append(inputs, std::move(from[i]), joins);
  }
}

Bands prepared(Bands bands) {
  for (Band& band : bands) {
    for (Panel& panel : band.panels) {
      if (panel.spans.size() == 1) continue;
      const auto number = [](const Span& span) { return reinterpret_cast<uintptr_t>(span.address()); };
      std::vector<uint64_t> offsets;
      offsets.reserve(panel.spans.size());
      for (const Span& column : panel.spans) offsets.push_back(number(column) - number(panel.spans[0]));
      panel.offsets = copy_of(*panel.stream, on_host(offsets));
    }
  }
  return bands;
}

}  // namespace zks::poly
