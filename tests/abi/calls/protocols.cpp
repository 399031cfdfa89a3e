// Random calls of small MSMs, transforms of points and protocols.
#include "abi/calls/caller.hpp"

namespace zks::test {

// The usual span of points has half as many items as that of scalars.
void Caller::small_msms() {
  const auto create = [&] {
    zks_multiples made{};
    const size_t bytes = a_.below(4) != 0 ? kLargest : a_.below(256);
    if (CALL(zks_multiples_create, a_.stream_list(), a_.group(), a_.span(), bytes, &made)) keep(multiples_, made.id);
  };
  const auto multiply = [&] {
    zks_small_msm_request request{.group = a_.group(), .form = a_.one_of(2), .scalars = {a_.spans()}};
    request.results = a_.below(2) == 0 ? zks_span{a_.host(), 128, ZKS_MEMORY_HOST} : a_.span();
    request.sharing = a_.one_of(2);
    if (a_.below(2) == 0) request.points = a_.span();
    if (request.points.bytes == 0) request.multiples = a_.handle<zks_multiples>(multiples_);
    request.length_count = 2 * a_.below(2);
    request.lengths = a_.list<size_t>(request.length_count, [&] { return a_.below(4) != 0 ? 16 : a_.number(); });
    CALL(zks_small_msms, a_.stream_list(), a_.sized(request));
  };
  const auto transform = [&] {
    zks_ntt_plan plan{.struct_size = sizeof(plan)};
    require(zks_ntt_plan_init(ZKS_FIELD_BN254, 1, &plan) == ZKS_OK, "no plan");
    plan.evaluation_order = a_.one_of(2);
    plan.major = a_.one_of(2);
    plan.columns = a_.below(4) != 0 ? kUsual / 128 : a_.number();
    if (a_.below(8) == 0) plan.input_stride = plan.output_stride = a_.number();
    const zks_point_ntt_request request{
        .group = a_.group(), .direction = a_.one_of(2), .plan = a_.sized(plan), .points = a_.spans()};
    CALL(zks_point_ntt, a_.stream_list(), a_.sized(request));
  };
  any({create, multiply, transform, [&] { destroy("zks_multiples_destroy", multiples_, zks_multiples_destroy); }});
}

// Usually for one blob of two elements, in cells of one.
void Caller::kzg() {
  const auto key = [&] { return a_.handle<zks_kzg_key>(kzg_keys_); };
  const auto of = [&](size_t bytes) {
    return a_.below(8) != 0 ? zks_span{a_.host(), bytes, ZKS_MEMORY_HOST} : a_.span();
  };
  const auto numbers = [&](size_t count, size_t first) {
    return a_.list<size_t>(count, [&] { return a_.below(8) != 0 ? first++ : a_.number(); });
  };
  const auto create = [&] {
    const zks_kzg_setup setup{.group = a_.group(),
                              .basis = a_.one_of(2),
                              .points = of(128),
                              .cell_length = a_.below(8) != 0 ? a_.below(2) : a_.number(),
                              .table_bytes = a_.below(8) != 0 ? kUsual : a_.below(256)};
    zks_kzg_key made{};
    if (CALL(zks_kzg_key_create, a_.stream_list(), a_.sized(setup), &made)) keep(kzg_keys_, made.id);
  };
  any({create, create, [&] { destroy("zks_kzg_key_destroy", kzg_keys_, zks_kzg_key_destroy); },
       [&] { CALL(zks_kzg_commit, a_.stream_list(), a_.sized(zks_kzg_commit_request{0, key(), of(64), of(64)})); },
       [&] {
         CALL(zks_kzg_open, a_.stream_list(), a_.sized(zks_kzg_open_request{0, key(), of(64), of(32), of(64), of(32)}));
       },
       [&] {
         CALL(zks_kzg_cells, a_.stream_list(),
              a_.sized(zks_kzg_cells_request{0, key(), of(128), of(256 * a_.below(2)), of(64)}));
       },
       [&] {
         CALL(
             zks_kzg_recover, a_.stream_list(),
             a_.sized(zks_kzg_recover_request{0, key(), of(128), of(256), of(64), numbers(2, 1), 2, numbers(1, 2), 1}));
       }});
}

void Caller::sparse_matrices() {
  const auto create = [&] {
    const auto side = [&] { return a_.below(8) != 0 ? kUsual / 32 : a_.below(100); };
    const zks_sparse_setup setup{.field = a_.field(),
                                 .form = a_.one_of(3),
                                 .rows = side(),
                                 .columns = side(),
                                 .terms = a_.below(4) != 0 ? zks_span{a_.host(), 120, ZKS_MEMORY_HOST} : a_.span()};
    zks_sparse made{};
    if (CALL(zks_sparse_create, a_.stream_list(), a_.sized(setup), &made)) keep(sparse_, made.id);
  };
  const auto multiply = [&] {
    const zks_sparse_request request{.product = sharded(), .vector = sharded()};
    CALL(zks_sparse_multiply, a_.handle<zks_sparse>(sparse_), a_.sized(request));
  };
  any({create, multiply, multiply, [&] { destroy("zks_sparse_destroy", sparse_, zks_sparse_destroy); }});
}

// Usually on BN254, with two variables and a domain of two rows.
void Caller::groth16() {
  const auto of = [&](size_t bytes) {
    return a_.below(32) != 0 ? zks_span{a_.host(), bytes, ZKS_MEMORY_HOST} : a_.span();
  };
  const auto create = [&] {
    zks_groth16_setup setup{.g1 = a_.group(),
                            .reduction = a_.one_of(2),
                            .constants_in_g1 = of(192),
                            .constants_in_g2 = of(256),
                            .a = {of(128)},
                            .b_in_g1 = {of(128)},
                            .b_in_g2 = {of(256)},
                            .witness = {of(64)},
                            .terms = of(88 * a_.below(2)),
                            .coefficient_form = a_.one_of(3),
                            .trust = a_.one_of(2),
                            .placement = a_.one_of(5)};
    setup.quotient.records = of(setup.reduction == ZKS_GROTH16_COEFFICIENTS ? 64 : 128);
    if (a_.below(16) == 0) setup.a = {setup.a.records, a_.number(), a_.number()};
    zks_groth16_key made{};
    if (CALL(zks_groth16_key_create, a_.stream_list(), a_.sized(setup), &made)) keep(groth16_keys_, made.id);
  };
  const auto prove = [&] {
    const zks_span assignment = of(64);
    zks_groth16_request request{.assignment = {&assignment, 1}, .form = a_.one_of(2), .roots = a_.one_of(2)};
    if (a_.below(2) == 0) std::ranges::generate(request.solved, [&] { return of(64); });
    uint8_t proof[256];
    CALL(zks_groth16_prove, a_.handle<zks_groth16_key>(groth16_keys_), a_.sized(request), proof, sizeof(proof));
  };
  const auto domain = [&] {
    CALL(zks_groth16_domain, a_.group(), a_.below(40), a_.one_of(2), a_.one_of(2), a_.pointer<zks_element>(),
         a_.pointer<zks_element>());
  };
  any({create, create, prove, prove, domain,
       [&] { destroy("zks_groth16_key_destroy", groth16_keys_, zks_groth16_key_destroy); }});
}

}  // namespace zks::test
