// Sorting, and the multiplicities of a table's entries.
//
// Where sorted elements go depends on their values, which the host must not wait for. So a sharded vector is sorted on
// the device of its first part. Counting sorts only the table, and looks up the values where they lie.
#include "ops/polynomial/bands.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/polynomial.hpp"
#include "ops/polynomial/table.hpp"
#include "ops/vec/vec.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::poly {
namespace {

Span rows_of(const Span& whole, const Panel& panel) {
  return whole.slice(panel.rows.begin * panel.row_stride, panel.spans[0].size());
}

// The vector as a single span on the stream's device: itself, or else scratch.
Span in_one_piece(Stream& stream, const Band& vector) {
  const Panel& first = vector.panels[0];
  if (vector.panels.size() == 1 && &first.stream->device() == &stream.device()) return first.spans[0];
  Span whole = Span::allocate(stream, vector.height() * first.row_stride);
  for (const Panel& panel : vector.panels) copy(stream, rows_of(whole, panel), panel.spans[0]);
  return whole;
}

void distribute(const Band& vector, const Span& whole) {
  for (const Panel& panel : vector.panels) copy(*panel.stream, panel.spans[0], rows_of(whole, panel));
}

// `keys` may be the elements.
void sort_into(Stream& stream, FieldId field, const Span& keys, const Span& elements) {
  map_elements(stream, field, Pointwise::kFromMontgomery, keys, elements);
  table_for<PolynomialTable>(field).sort(stream, keys);
}

// A device's copy of the sorted table, with a mark for each position and one for strangers.
class Marks {
 public:
  Marks(Stream& stream, FieldId field, Span keys, LookUpPass::Mark mark)
      : stream_(stream),
        field_(field),
        rows_(keys.size() / element_bytes(field)),
        keys_(std::move(keys)),
        mark_(mark),
        marks_(Span::allocate(stream, (rows_ + 1) * sizeof(uint64_t))) {
    fill(stream, marks_, mark == LookUpPass::Mark::kCount ? 0 : 0xff);
  }

  const Span& marks() const { return marks_; }

  void look_up(const Panel& panel) const {
    Op op(stream_, panel.length());
    table_for<PolynomialTable>(field_).launch(
        op, panel.cells(), LookUpPass{panel.read(op), {op.read(keys_), rows_}, mark_, op.write<uint64_t>(marks_)});
  }

 private:
  Stream& stream_;
  FieldId field_;
  size_t rows_;
  Span keys_;
  LookUpPass::Mark mark_;
  Span marks_;
};

// The counts of each device that has values, end to end.
Span count_on_each(Stream& lead, FieldId field, const Span& keys, const Bands& values) {
  std::map<const Device*, Marks> counters;
  for (const Band& band : values) {
    for (const Panel& panel : band.panels) {
      Stream& stream = *panel.stream;
      if (counters.contains(&stream.device())) continue;
      counters.try_emplace(&stream.device(), stream, field,
                           &stream.device() == &lead.device() ? keys : copy_of(stream, keys), LookUpPass::Mark::kCount);
    }
  }
  for (const Band& band : values) {
    for (const Panel& panel : band.panels) counters.at(&panel.stream->device()).look_up(panel);
  }
  const size_t bytes = counters.begin()->second.marks().size();
  Span counts = Span::allocate(lead, counters.size() * bytes);
  size_t done = 0;
  for (const auto& [device, counter] : counters) copy(lead, counts.slice(bytes * done++, bytes), counter.marks());
  return counts;
}

// The multiplicity of each row of the table, and then the number of strangers. All that it writes is scratch.
Span count_rows(Stream& lead, FieldId field, const Band& table, const Bands& values) {
  const size_t bytes = element_bytes(field);
  const size_t rows = table.height();
  const Span entries = in_one_piece(lead, table);
  const Span keys = Span::allocate(lead, entries.size());
  sort_into(lead, field, keys, entries);
  const Span counts = count_on_each(lead, field, keys, values);
  const Marks least_rows(lead, field, keys, LookUpPass::Mark::kLeastRow);
  least_rows.look_up({.stream = &lead, .rows = {0, rows}, .columns = 1, .spans = {entries}, .row_stride = bytes});

  Span multiplicities = Span::allocate(lead, (rows + 1) * bytes);
  fill(lead, multiplicities, 0);
  Op op(lead, length_for(counts.size()));
  table_for<PolynomialTable>(field).launch(op, rows + 1,
                                           CreditPass{.multiplicities = op.write(multiplicities),
                                                      .least_rows = op.read<uint64_t>(least_rows.marks()),
                                                      .counts = op.read<uint64_t>(counts),
                                                      .devices = counts.size() / least_rows.marks().size(),
                                                      .table_rows = rows});
  return multiplicities;
}

}  // namespace

void sort_elements(const SortRequest& request) {
  const TraceRange trace("zks::sort_elements");
  const PolynomialTable& table = table_for<PolynomialTable>(request.field);
  const size_t bytes = element_bytes(request.field);
  const Operands operands({{"output", request.output}, {"multiplicities", request.multiplicities}},
                          {{"input", request.input}});
  const Band output = band_of(operands, request.output, bytes, "output");
  const Band input = request.input.empty() ? output : band_of(operands, request.input, bytes, "input");
  check_same_length(output.height(), "output", input.height(), "input");
  Band multiplicities{};
  if (!request.multiplicities.empty()) {
    multiplicities = band_of(operands, request.multiplicities, bytes, "multiplicities");
    check_same_length(output.height(), "output", multiplicities.height(), "multiplicities");
  }

  Stream& lead = *output.panels[0].stream;
  Workspace workspace(operands.streams());
  const std::pair<Span, Span> results = workspace.reserve(0, [&] {
    const Span keys = Span::allocate(lead, input.height() * bytes);
    for (const Panel& panel : input.panels) copy(lead, rows_of(keys, panel), panel.spans[0]);
    sort_into(lead, request.field, keys, keys);
    Span lengths;
    if (!multiplicities.panels.empty()) {
      lengths = Span::allocate(lead, keys.size());
      Op op(lead, length_for(keys.size()));
      table.launch(op, input.height(), RunsPass{op.write(lengths), {op.read(keys), input.height()}});
    }
    map_elements(lead, request.field, Pointwise::kToMontgomery, keys, keys);
    return std::pair{keys, lengths};
  });
  overwriting_input([&] {
    distribute(output, results.first);
    distribute(multiplicities, results.second);
  });
}

void count_multiplicities(const CountRequest& request) {
  const TraceRange trace("zks::count_multiplicities");
  table_for<PolynomialTable>(request.field);
  const size_t bytes = element_bytes(request.field);
  const Operands operands({{"multiplicities", request.multiplicities}, {"missing", request.missing}},
                          {{"table", request.table}, {"values", request.values}});
  const Band multiplicities = band_of(operands, request.multiplicities, bytes, "multiplicities");
  const Band table = band_of(operands, request.table, bytes, "table");
  const Bands values = bands_of(operands, request.values, bytes, "values");
  check_same_length(multiplicities.height(), "multiplicities", table.height(), "table");
  check_empty_or_length(request.field, request.missing, 1, "missing", "a single count");

  Stream& lead = *multiplicities.panels[0].stream;
  Workspace workspace(operands.streams());
  const Span counts = workspace.reserve(0, [&] { return count_rows(lead, request.field, table, prepared(values)); });
  distribute(multiplicities, counts);
  if (!request.missing.empty()) copy(lead, request.missing, counts.from(table.height() * bytes));
}

}  // namespace zks::poly
