// Scans, openings and sorting.
#include "column_arguments.hpp"
#include "ops/polynomial/polynomial.hpp"

using namespace zks;
using namespace zks::ffi;
using namespace zks::poly;

namespace {

std::optional<Coset> coset_of(const zks_ntt_plan* domain) {
  if (domain == nullptr) return std::nullopt;
  const zks_ntt_plan plan = read_struct(domain, "domain");
  return Coset{planned_domain(plan), choice<Order::kBitReversed>(plan.evaluation_order, "evaluation_order")};
}

}  // namespace

zks_status zks_poly_scan(const zks_poly_scan_request* request) {
  return call([&] {
    const zks_poly_scan_request given = read_struct(request, "request");
    scan({.field = FieldId{given.field},
          .op = choice<ScanOp::kProduct>(given.op, "op"),
          .prefix = choice<Prefix::kExclusive>(given.prefix, "prefix"),
          .output = matrices_of(given.output, "output"),
          .input = matrices_of(given.input, "input"),
          .starts = span_of(given.starts, "starts"),
          .totals = span_of(given.totals, "totals")});
  });
}

zks_status zks_poly_evaluate(const zks_poly_evaluation* request) {
  return call([&] {
    const zks_poly_evaluation given = read_struct(request, "request");
    evaluate_columns({.field = FieldId{given.field},
                      .column_field = FieldId{given.column_field},
                      .values = span_of(given.values, "values"),
                      .columns = matrices_of(given.columns, "columns"),
                      .points = span_of(given.points, "points"),
                      .coset = coset_of(given.domain)});
  });
}

zks_status zks_poly_combine(const zks_poly_combination* request) {
  return call([&] {
    const zks_poly_combination given = read_struct(request, "request");
    combine_columns({.field = FieldId{given.field},
                     .column_field = FieldId{given.column_field},
                     .output = spans_of(given.output, "output"),
                     .columns = matrices_of(given.columns, "columns"),
                     .weights = span_of(given.weights, "weights"),
                     .weighting = choice<Weighting::kPowers>(given.weighting, "weighting"),
                     .update = choice<Update::kAdd>(given.update, "update")});
  });
}

zks_status zks_poly_divide_by_linear(const zks_poly_linear_division* request) {
  return call([&] {
    const zks_poly_linear_division given = read_struct(request, "request");
    divide_columns_by_linear({.field = FieldId{given.field},
                              .column_field = FieldId{given.column_field},
                              .quotients = matrices_of(given.quotients, "quotients"),
                              .remainders = span_of(given.remainders, "remainders"),
                              .dividends = matrices_of(given.dividends, "dividends"),
                              .points = span_of(given.points, "points")});
  });
}

zks_status zks_poly_divide_by_vanishing(const zks_poly_vanishing_division* request) {
  return call([&] {
    const zks_poly_vanishing_division given = read_struct(request, "request");
    divide_columns_by_vanishing({.field = FieldId{given.field},
                                 .columns = matrices_of(given.columns, "columns"),
                                 .remainders = span_of(given.remainders, "remainders"),
                                 .degree = given.degree,
                                 .constant = span_of(given.constant, "constant"),
                                 .coset = coset_of(given.domain)});
  });
}

zks_status zks_poly_sort(const zks_poly_sort_request* request) {
  return call([&] {
    const zks_poly_sort_request given = read_struct(request, "request");
    sort_elements({.field = FieldId{given.field},
                   .output = spans_of(given.output, "output"),
                   .multiplicities = spans_of(given.multiplicities, "multiplicities"),
                   .input = spans_of(given.input, "input")});
  });
}

zks_status zks_poly_count(const zks_poly_count_request* request) {
  return call([&] {
    const zks_poly_count_request given = read_struct(request, "request");
    count_multiplicities({.field = FieldId{given.field},
                          .multiplicities = spans_of(given.multiplicities, "multiplicities"),
                          .missing = span_of(given.missing, "missing"),
                          .table = spans_of(given.table, "table"),
                          .values = matrices_of(given.values, "values")});
  });
}
