// Linear combinations of columns. A part of the output takes the panels on its own device directly. Another device
// first combines all that it has of those rows, so that one vector crosses however many columns there are.
#include <utility>

#include "ops/polynomial/bands.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/dots.hpp"
#include "ops/polynomial/polynomial.hpp"
#include "ops/vec/vec.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::poly {
namespace {

// What one stream adds up of some rows.
struct Sum {
  struct Term {
    Panel panel;
    Span weights;
  };

  Stream* stream;
  Interval rows;
  Span elements;
  std::vector<Term> terms;
};

struct OutputPart {
  Sum own;
  std::vector<Sum> foreign;
  // Where each foreign sum arrives in turn.
  Span inbox;
};

class Combiner {
 public:
  // Takes all the scratch, and writes nothing else.
  Combiner(const Combination& request, const Band& output, const Bands& bands)
      : request_(request), bytes_(element_bytes(request.field)), columns_(column_count(bands)) {
    for (const Panel& target : output.panels) {
      OutputPart part{.own = {target.stream, target.rows, target.spans[0]}};
      for (const Band& band : bands) {
        for (const Panel& panel : band.panels) {
          if (intersection(panel.rows, target.rows).size == 0) continue;
          Sum& sum = sum_on(panel.stream->device(), part, *panel.stream);
          sum.terms.push_back(
              {panel, weights_on(*sum.stream).slice(band.columns.begin * bytes_, band.columns.size * bytes_)});
        }
      }
      allocate_foreign(part);
      parts_.push_back(std::move(part));
    }
  }

  void enqueue() const {
    for (const OutputPart& part : parts_) {
      for (const Sum& sum : part.foreign) add_up(sum, Update::kOverwrite);
    }
    for (const OutputPart& part : parts_) add_up(part.own, request_.update);
    for (const OutputPart& part : parts_) {
      for (const Sum& sum : part.foreign) {
        const Span arrived = part.inbox.slice(0, sum.elements.size());
        const Span target = elements_of(part.own, sum.rows);
        copy(*part.own.stream, arrived, sum.elements);
        map_elements(*part.own.stream, request_.field, Pointwise::kAdd, target, target, arrived);
      }
    }
  }

 private:
  static Sum& sum_on(const Device& device, OutputPart& part, Stream& stream) {
    if (&device == &part.own.stream->device()) return part.own;
    for (Sum& sum : part.foreign) {
      if (&device == &sum.stream->device()) return sum;
    }
    return part.foreign.emplace_back(Sum{.stream = &stream});
  }

  const Span& weights_on(Stream& stream) {
    Span& weights = weights_[&stream.device()];
    if (!weights.empty()) return weights;
    weights = copy_of(stream, request_.weights);
    if (request_.weighting == Weighting::kPowers)
      weights = power_tables(stream, request_.field, weights, {.low = columns_});
    return weights;
  }

  void allocate_foreign(OutputPart& part) const {
    size_t largest = 0;
    for (Sum& sum : part.foreign) {
      size_t begin = SIZE_MAX;
      size_t end = 0;
      for (const Sum::Term& term : sum.terms) {
        begin = std::min(begin, term.panel.rows.begin);
        end = std::max(end, term.panel.rows.end());
      }
      sum.rows = intersection({begin, end - begin}, part.own.rows);
      sum.elements = Span::allocate(*sum.stream, sum.rows.size * bytes_);
      largest = std::max(largest, sum.elements.size());
    }
    part.inbox = Span::allocate(*part.own.stream, largest);
  }

  Span elements_of(const Sum& sum, Interval rows) const {
    return sum.elements.slice((rows.begin - sum.rows.begin) * bytes_, rows.size * bytes_);
  }

  void add_up(const Sum& sum, Update update) const {
    const bool first_covers_all =
        !sum.terms.empty() && intersection(sum.terms[0].panel.rows, sum.rows).size == sum.rows.size;
    if (update == Update::kOverwrite && !first_covers_all) {
      fill(*sum.stream, sum.elements, 0);
      update = Update::kAdd;
    }
    for (const auto& [panel, weights] : sum.terms) {
      const Interval rows = intersection(panel.rows, sum.rows);
      Op op(*sum.stream, panel.length());
      const ReadPanel matrix = panel.read(op);
      DotPass pass{.origin = matrix.origin.at<std::byte>((rows.begin - panel.rows.begin) * panel.row_stride),
                   .kept = {rows.size, panel.row_stride},
                   .summed = matrix.columns,
                   .is_narrow = request_.column_field != request_.field,
                   .summed_is_contiguous = matrix.is_row_major,
                   .weights = op.read(weights),
                   .out = op.write(elements_of(sum, rows)),
                   .adds_to_out = std::exchange(update, Update::kAdd) == Update::kAdd};
      choose_lanes(pass, element_bytes(request_.column_field));
      table_for<PolynomialTable>(request_.field).launch(op, pass);
    }
  }

  const Combination& request_;
  size_t bytes_;
  size_t columns_;
  std::map<const Device*, Span> weights_;
  std::vector<OutputPart> parts_;
};

}  // namespace

void combine_columns(const Combination& request) {
  const TraceRange trace("zks::combine_columns");
  table_for<PolynomialTable>(request.field);
  check_subfield(request.field, request.column_field, "column_field");
  const Operands operands({{"output", request.output}}, {{"columns", request.columns}, {"weights", request.weights}});
  const Band output = band_of(operands, request.output, element_bytes(request.field), "output");
  const Bands bands = bands_of(operands, request.columns, element_bytes(request.column_field), "columns");
  for (const Band& band : bands) {
    if (band.height() <= output.height()) continue;
    fail(Status::kLengthMismatch, "column ", band.columns.begin, " has ", band.height(), " rows but output has only ",
         output.height());
  }
  const size_t weights = check_constants(request.field, request.weights, "weights");
  if (request.weighting == Weighting::kPowers) {
    check_same_length(weights, "weights", 1, "the base of powers");
  } else {
    check_same_length(weights, "weights", column_count(bands), "the list of columns");
  }

  Workspace workspace(operands.streams());
  const Combiner combiner = workspace.reserve(0, [&] { return Combiner(request, output, prepared(bands)); });
  if (request.update == Update::kOverwrite) return combiner.enqueue();
  overwriting_input([&] { combiner.enqueue(); });
}

}  // namespace zks::poly
