// Many columns at several points. A value is a dot product with weights that all columns share: powers of the point, or
// barycentric weights. Each panel sums its own rows, and the first stream adds up the panels of each band.
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/coset.hpp"
#include "ops/polynomial/dots.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::poly {
namespace {

// All that it writes is scratch.
class Evaluator {
 public:
  Evaluator(const Evaluation& request, const Coset* coset)
      : request_(request),
        coset_(coset),
        bytes_(element_bytes(request.field)),
        point_count_(request.points.size() / bytes_),
        points_(request.points) {}

  // For each point, a value for each column.
  Span values_of(Stream& lead, const Bands& bands) {
    // The copies of the points come first, so that no stream's waits behind another's sums.
    for (const Band& band : bands) {
      for (const Panel& panel : band.panels) points_.on(*panel.stream);
    }
    std::vector<std::vector<Span>> sums(bands.size());
    size_t layers = 0;
    for (size_t i = 0; i < bands.size(); ++i) {
      for (const Panel& panel : bands[i].panels) sums[i].push_back(sums_of(panel));
      layers = std::max(layers, sums[i].size());
    }
    if (bands.size() == 1 && layers == 1) return sums[0][0];

    // Layer j has the sums of each band's panel j.
    const size_t row_bytes = column_count(bands) * bytes_;
    const Span all = Span::allocate(lead, layers * point_count_ * row_bytes);
    if (layers > 1) fill(lead, all, 0);
    for (size_t i = 0; i < bands.size(); ++i) {
      const size_t width = bands[i].columns.size * bytes_;
      for (size_t layer = 0; layer < sums[i].size(); ++layer) {
        copy(lead, all.from(layer * point_count_ * row_bytes + bands[i].columns.begin * bytes_), sums[i][layer],
             {width, point_count_, row_bytes, width});
      }
    }
    return add_rows(lead, request_.field, all, point_count_ * column_count(bands));
  }

 private:
  Span sums_of(const Panel& panel) {
    Stream& stream = *panel.stream;
    Op op(stream, panel.length());
    const ReadPanel matrix = panel.read(op);
    DotPass pass{.origin = matrix.origin,
                 .kept = matrix.columns,
                 .summed = matrix.rows,
                 .is_narrow = request_.column_field != request_.field,
                 .summed_is_contiguous = !matrix.is_row_major,
                 .vectors = static_cast<uint32_t>(point_count_)};
    choose_lanes(pass, element_bytes(request_.column_field));
    choose_chunks(pass);
    if (coset_ != nullptr) {
      weigh_values(op, pass, panel);
    } else {
      weigh_coefficients(op, pass, panel);
    }
    const Span chunks = Span::allocate(stream, pass.chunks() * point_count_ * panel.columns * bytes_);
    pass.out = op.write(chunks);
    table_for<PolynomialTable>(request_.field).launch(op, pass);
    return add_rows(stream, request_.field, chunks, point_count_ * panel.columns);
  }

  // All chunks take the first powers, and then each is multiplied by the power of its first row.
  void weigh_coefficients(Op& op, DotPass& pass, const Panel& panel) {
    const size_t low = std::min(pass.chunk_length, panel.rows.size);
    const Span tables = power_tables(*panel.stream, request_.field, points_.on(*panel.stream),
                                     {.low = low, .high = pass.chunks(), .first = panel.rows.begin});
    pass.weights = op.read(tables);
    pass.weights_repeat = true;
    pass.factors = pass.weights.at<std::byte>(low * bytes_);
    pass.weight_stride = pass.factor_vector_stride = low + pass.chunks();
    pass.factor_chunk_stride = 1;
  }

  void weigh_values(Op& op, DotPass& pass, const Panel& panel) {
    Stream& stream = *panel.stream;
    const auto& [weights, scales] = barycentric_
                                        .try_emplace({&stream.device(), panel.rows.begin, panel.rows.size}, stream,
                                                     *coset_, points_.on(stream), panel.rows)
                                        .first->second;
    pass.weights = op.read(weights);
    pass.weight_stride = panel.rows.size;
    pass.factors = op.read(scales).at<std::byte>(ScalesPass::kScale * bytes_);
    pass.factor_vector_stride = ScalesPass::kPerPoint;
  }

  const Evaluation& request_;
  // Null for coefficients.
  const Coset* coset_;
  size_t bytes_;
  size_t point_count_;
  Replicas points_;
  // By device, first row and number of rows.
  std::map<std::tuple<const Device*, size_t, size_t>, BarycentricWeights> barycentric_;
};

}  // namespace

void evaluate_columns(const Evaluation& request) {
  const TraceRange trace("zks::evaluate_columns");
  table_for<PolynomialTable>(request.field);
  check_subfield(request.field, request.column_field, "column_field");
  const Operands operands({{"values", request.values}}, {{"columns", request.columns}, {"points", request.points}});
  const Bands bands = bands_of(operands, request.columns, element_bytes(request.column_field), "columns");
  const size_t points = check_constants(request.field, request.points, "points");
  if (points > INT32_MAX) fail(Status::kUnsupported, "points has length ", points, ": take fewer than 2^31 in a call");
  const size_t values = count_elements(request.values, element_bytes(request.field), "values");
  if (values != checked_product(points, column_count(bands), "the number of values")) {
    fail(Status::kLengthMismatch, "values has length ", values, " but there are ", points, " points and ",
         column_count(bands), " columns");
  }
  std::optional<Coset> coset;
  if (request.coset) coset = checked_coset(*request.coset, request.field, bands);
  if (points == 0) return;

  Stream& lead = *bands[0].panels[0].stream;
  Workspace workspace(operands.streams());
  copy(lead, request.values, workspace.reserve(0, [&] {
    return Evaluator(request, coset ? &*coset : nullptr).values_of(lead, prepared(bands));
  }));
}

}  // namespace zks::poly
