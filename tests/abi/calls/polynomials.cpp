// Random calls of scans, openings, sorting and expressions.
#include "abi/calls/caller.hpp"

namespace zks::test {

// Usually one column, so that the lengths of the other arguments tend to fit.
zks_poly_columns Caller::columns() {
  const size_t count = 1 + a_.below(8) / 7;
  const auto matrix = [&] {
    return zks_poly_matrix{.parts = parts(),
                           .width = a_.below(4) != 0 ? 1 : a_.number(),
                           .height = a_.below(8) != 0 ? 0 : a_.number(),
                           .major = a_.one_of(2),
                           .split = a_.one_of(2)};
  };
  return {a_.list<zks_poly_matrix>(count, matrix), count};
}

zks_spans Caller::parts() {
  if (a_.below(4) == 0) return a_.spans();
  return {a_.list<zks_span>(1, [&] { return a_.library_span(); }), 1};
}

void Caller::polynomials() {
  const zks_field field = a_.field();
  const auto column_field = [&] { return a_.below(8) != 0 ? field : a_.field(); };
  const auto few = [&] { return a_.below(8) != 0 ? zks_span{a_.host(), 32, ZKS_MEMORY_HOST} : a_.span(); };
  const auto few_or_none = [&] { return a_.below(2) == 0 ? few() : zks_span{}; };
  const auto columns_or_none = [&] { return a_.below(2) == 0 ? columns() : zks_poly_columns{}; };
  const auto parts_or_none = [&] { return a_.below(2) == 0 ? parts() : zks_spans{}; };
  // A null domain is valid, so these are never null.
  zks_ntt_plan coset{.struct_size = sizeof(coset)};
  require(zks_ntt_plan_init(ZKS_FIELD_BN254, a_.below(4) != 0 ? 5 : a_.below(7), &coset) == ZKS_OK, "no plan");
  coset.shift = {{a_.number()}};
  coset.evaluation_order = a_.below(3);
  const zks_ntt_plan* domain = a_.below(2) == 0 ? &coset : nullptr;
  any({[&] {
         CALL(zks_poly_scan, a_.sized(zks_poly_scan_request{.field = field,
                                                            .op = a_.one_of(2),
                                                            .prefix = a_.one_of(2),
                                                            .output = columns(),
                                                            .totals = few_or_none(),
                                                            .input = columns_or_none(),
                                                            .starts = few_or_none()}));
       },
       [&] {
         CALL(zks_poly_evaluate, a_.sized(zks_poly_evaluation{.field = field,
                                                              .column_field = column_field(),
                                                              .values = few(),
                                                              .columns = columns(),
                                                              .points = few(),
                                                              .domain = domain}));
       },
       [&] {
         CALL(zks_poly_combine, a_.sized(zks_poly_combination{.field = field,
                                                              .column_field = column_field(),
                                                              .weighting = a_.one_of(2),
                                                              .update = a_.one_of(2),
                                                              .output = parts(),
                                                              .columns = columns(),
                                                              .weights = few()}));
       },
       [&] {
         CALL(zks_poly_divide_by_linear, a_.sized(zks_poly_linear_division{.field = field,
                                                                           .column_field = column_field(),
                                                                           .quotients = columns(),
                                                                           .remainders = few_or_none(),
                                                                           .dividends = columns_or_none(),
                                                                           .points = few()}));
       },
       [&] {
         CALL(zks_poly_divide_by_vanishing, a_.sized(zks_poly_vanishing_division{.field = field,
                                                                                 .columns = columns(),
                                                                                 .remainders = few_or_none(),
                                                                                 .degree = a_.number(),
                                                                                 .constant = few(),
                                                                                 .domain = domain}));
       },
       [&] {
         CALL(zks_poly_sort,
              a_.sized(zks_poly_sort_request{
                  .field = field, .output = parts(), .multiplicities = parts_or_none(), .input = parts_or_none()}));
       },
       [&] {
         CALL(zks_poly_count, a_.sized(zks_poly_count_request{.field = field,
                                                              .multiplicities = parts(),
                                                              .missing = few_or_none(),
                                                              .table = parts(),
                                                              .values = columns()}));
       }});
}

// Of two columns, the point and a challenge. Now and then it has a cycle, or names what does not exist.
const zks_graph* Caller::graph() {
  constexpr uint32_t kNodes = 6;
  uint32_t next = 0;
  const auto node = [&] {
    const uint32_t id = next++;
    const auto operand = [&] { return static_cast<uint32_t>(a_.below(32) != 0 ? a_.below(id) : a_.number()); };
    if (id >= 2)
      return zks_node{static_cast<zks_node_kind>(ZKS_NODE_NEGATE + a_.below(64) % 5 + a_.below(64) / 63),
                      {operand(), operand(), operand()}};
    const auto rare = [&] { return static_cast<uint32_t>(a_.below(8) == 0 ? a_.number() : 0); };
    return zks_node{
        a_.below(4) != 0 ? 0 : static_cast<zks_node_kind>(a_.below(4)), {}, rare(), static_cast<int32_t>(rare())};
  };
  return a_.sized(zks_graph{.field = a_.field(),
                            .nodes = a_.list<zks_node>(kNodes, node),
                            .node_count = kNodes,
                            .constants = {a_.host(), 32, ZKS_MEMORY_HOST},
                            .outputs = a_.list<uint32_t>(1, [&] { return a_.below(kNodes + 1); }),
                            .output_count = 1});
}

void Caller::expressions() {
  const auto expression = [&] { return a_.handle<zks_expression>(expressions_); };
  const auto parts = [&](size_t halvings) {
    const auto shortened = [&] {
      zks_span span = a_.library_span();
      // Anything else may be invalid on purpose, and must stay so.
      if (span.bytes == kUsual) span.bytes >>= halvings;
      return span;
    };
    return a_.below(8) != 0 ? zks_spans{a_.list<zks_span>(1, shortened), 1} : a_.spans();
  };
  const auto field = [&] { return a_.below(4) != 0 ? zks_field{ZKS_FIELD_BN254} : a_.field(); };
  const auto matrix = [&](size_t halvings) {
    return zks_poly_matrix{.parts = parts(halvings),
                           .width = a_.below(8) != 0 ? 1 : a_.number(),
                           .height = a_.below(8) != 0 ? 0 : a_.number(),
                           .major = a_.one_of(2),
                           .split = a_.one_of(2)};
  };
  const auto columns = [&](size_t halvings) {
    return zks_poly_columns{a_.list<zks_poly_matrix>(1, [&] { return matrix(halvings); }), 1};
  };
  const auto matrices = [&] {
    const auto typed = [&] { return zks_typed_matrix{matrix(0), field(), a_.below(4) != 0 ? 0 : a_.one_of(2)}; };
    return zks_typed_columns{a_.list<zks_typed_matrix>(1, typed), 1};
  };
  const auto elements = [&](size_t count) {
    return a_.below(4) != 0 ? zks_span{a_.host(), 32 * count, ZKS_MEMORY_HOST} : a_.span();
  };
  const auto create = [&] {
    zks_expression made{};
    if (CALL(zks_expression_create, graph(), &made, a_.pointer<uint32_t>())) keep(expressions_, made.id);
  };
  const auto evaluate = [&] {
    zks_expression_request request{.outputs = matrices(), .inputs = matrices(), .challenges = elements(2)};
    request.rotation_step = a_.number();
    request.order = a_.one_of(2);
    zks_ntt_plan domain{.struct_size = sizeof(domain)};
    require(zks_ntt_plan_init(ZKS_FIELD_BN254, 5, &domain) == ZKS_OK, "no plan");
    if (a_.below(8) == 0) domain.log_size = a_.number();
    if (a_.below(4) != 0) request.domain = &domain;
    CALL(zks_expression_evaluate, expression(), a_.sized(request));
  };
  any({create, create, [&] { destroy("zks_expression_destroy", expressions_, zks_expression_destroy); }, evaluate,
       evaluate,
       [&] {
         CALL(zks_multilinear_eq,
              a_.sized(
                  zks_eq_request{.field = a_.field(), .first = a_.one_of(2), .table = parts(0), .point = elements(5)}));
       },
       [&] {
         CALL(zks_multilinear_bind, a_.sized(zks_bind_request{.field = field(),
                                                              .column_field = field(),
                                                              .output = columns(1),
                                                              .input = columns(0),
                                                              .value = elements(1),
                                                              .first = a_.one_of(2)}));
       },
       [&] {
         CALL(zks_sumcheck_round, expression(),
              a_.sized(zks_sumcheck_request{
                  .sums = elements(3), .tables = matrices(), .challenges = elements(2), .first = a_.one_of(2)}));
       }});
}

}  // namespace zks::test
