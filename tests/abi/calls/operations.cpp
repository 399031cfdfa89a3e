// Random calls of the vector operations, transforms and MSMs.
#include "abi/calls/caller.hpp"

namespace zks::test {

void Caller::numbers() {
  const size_t size = a_.below(2) == 0 ? 64 * a_.below(4) : a_.below(256);
  const auto host = [&] { return a_.below(32) != 0 ? a_.host() : nullptr; };
  const auto encoding = [&] {
    return a_.sized(zks_point_encoding{
        .group = a_.group(), .format = a_.one_of(3), .compression = a_.one_of(2), .check = a_.one_of(2)});
  };
  any({[&] { CALL(zks_elements_from_bytes, a_.field(), a_.one_of(2), host(), host(), size); },
       [&] { CALL(zks_elements_to_bytes, a_.field(), a_.one_of(2), host(), host(), size); },
       [&] { CALL(zks_points_from_bytes, a_.group(), a_.one_of(2), a_.one_of(2), host(), host(), size); },
       [&] { CALL(zks_points_to_bytes, a_.group(), a_.one_of(2), host(), host(), size); },
       [&] { CALL(zks_point_encoded_size, encoding(), a_.pointer<size_t>()); },
       [&] { CALL(zks_points_decode, encoding(), host(), size, host(), size >> a_.below(2)); },
       [&] { CALL(zks_points_encode, encoding(), host(), size >> a_.below(2), host(), size); },
       [&] { CALL(zks_element_from_u64, a_.field(), a_.number(), a_.pointer<zks_element>()); },
       [&] { CALL(zks_element_compute, a_.field(), a_.one_of(3), host(), host(), host(), size / 2); },
       [&] { CALL(zks_element_inverse, a_.field(), host(), host(), size / 2); },
       [&] { CALL(zks_element_pow, a_.field(), host(), host(), size / 2, a_.pointer<uint64_t>(a_.number()), 1); },
       [&] { CALL(zks_point_add, a_.group(), host(), host(), host(), size); },
       [&] { CALL(zks_point_negate, a_.group(), host(), host(), size); },
       [&] { CALL(zks_point_mul, a_.group(), host(), host(), size, a_.element(), a_.one_of(2)); },
       [&] { CALL(zks_field_generator, a_.field(), a_.pointer<zks_element>()); },
       [&] { CALL(zks_group_generator, a_.group(), host(), size); }});
}

void Caller::vectors() {
  const auto value = [&] { return a_.below(2) == 0 ? zks_span{a_.host(), 32, ZKS_MEMORY_HOST} : a_.span(); };
  const zks_element factor{{a_.number()}};
  any({[&] {
         CALL(zks_vec_map, a_.stream(), a_.field(), a_.one_of(7), a_.span(), a_.spans(),
              a_.below(8) != 0 ? &factor : nullptr);
       },
       [&] {
         CALL(zks_vec_mul_by_powers, a_.stream(), a_.field(), a_.span(), a_.span(), a_.element(), a_.element(),
              a_.one_of(2));
       },
       [&] {
         const zks_mixed_product product{
             .field = a_.field(), .output = a_.library_span(), .extension = value(), .base = a_.library_span()};
         CALL(zks_vec_mul_mixed, a_.stream(), a_.sized(product));
       },
       [&] { CALL(zks_vec_batch_inverse, a_.stream(), a_.field(), a_.span(), a_.span()); },
       [&] { CALL(zks_vec_bit_reverse, a_.stream(), a_.field(), a_.span(), a_.span(), a_.number()); },
       [&] { CALL(zks_vec_transpose, a_.stream(), a_.field(), a_.span(), a_.span(), a_.number()); },
       [&] { CALL(zks_vec_evaluate, a_.stream(), a_.field(), value(), a_.span(), a_.element()); },
       [&] { CALL(zks_vec_divide_by_linear, a_.stream(), a_.field(), a_.span(), value(), a_.span(), a_.element()); }});
}

// Usually one that fits the usual span.
const zks_ntt_plan* Caller::plan() {
  zks_ntt_plan plan{.struct_size = sizeof(plan)};
  const uint32_t log_size = a_.below(2) == 0 ? 5 : a_.below(7);
  require(zks_ntt_plan_init(ZKS_FIELD_BN254, log_size, &plan) == ZKS_OK, "no plan");
  plan.field = a_.field();
  plan.coefficient_order = a_.one_of(2);
  plan.evaluation_order = a_.one_of(2);
  plan.major = a_.one_of(2);
  plan.columns = a_.below(4) != 0 ? kUsual / 32 >> log_size : a_.number();
  if (a_.below(8) == 0) plan.input_stride = a_.number();
  if (a_.below(8) == 0) plan.output_stride = a_.number();
  if (a_.below(8) == 0) plan.shift = {{a_.number()}};
  if (a_.below(32) == 0) plan.log_size = a_.number();
  return a_.sized(plan);
}

void Caller::transforms() {
  any({[&] { CALL(zks_ntt_plan_init, a_.field(), a_.number(), a_.sized<zks_ntt_plan>()); },
       [&] { CALL(zks_ntt_plan_check, plan()); },
       [&] { CALL(zks_ntt, a_.stream_list(), plan(), a_.one_of(2), a_.span(), a_.span()); },
       [&] { CALL(zks_lde, a_.stream_list(), plan(), a_.below(2) * a_.number(), a_.one_of(2), a_.span(), a_.span()); },
       [&] { CALL(zks_ntt_columns, plan(), a_.one_of(2), a_.spans()); },
       [&] { CALL(zks_ntt_sharded, plan(), a_.one_of(2), a_.one_of(2), a_.spans()); },
       [&] { CALL(zks_ntt_step_count, plan(), a_.one_of(2), a_.one_of(2), a_.number(), a_.pointer<size_t>()); },
       [&] {
         CALL(zks_ntt_step, a_.stream(), plan(), a_.one_of(2), a_.one_of(2), a_.below(8) / 7,
              a_.below(4) != 0 ? 1 : a_.number(), a_.below(2) * a_.below(5), a_.library_span(), a_.library_span());
       }});
}

const zks_msm_request* Caller::request() {
  zks_msm_request request{.group = a_.group(), .form = static_cast<uint32_t>(a_.below(2)), .scalars = a_.spans()};
  if (a_.below(4) == 0) request.form = a_.one_of(ZKS_SCALAR_I128 + 1) | a_.below(3) << ZKS_SCALAR_BOUND_SHIFT;
  request.batch = a_.below(4) != 0 ? 2 : a_.number();
  request.scratch_limit = a_.below(8) != 0 ? 0 : a_.number();
  request.sharing = a_.one_of(2);
  if (a_.below(2) == 0) {
    request.points = a_.span();
  } else {
    request.bases = a_.handle<zks_bases>(bases_);
    request.first = a_.below(4) != 0 ? 0 : a_.number();
    request.length = a_.below(4) != 0 ? kUsual / 64 : a_.number();
  }
  return a_.sized(request);
}

void Caller::msms() {
  const auto pending = [&] { return a_.handle<zks_pending>(pending_); };
  const size_t size = a_.below(4) != 0 ? 128 : a_.below(256);
  const auto create_bases = [&] {
    zks_bases_options options{.table_bytes = a_.below(2) * kLargest, .placement = a_.one_of(5)};
    if (a_.below(4) == 0) options.stride = a_.below(2) == 0 ? 128 : a_.number();
    if (a_.below(4) == 0) options.infinity_offset = a_.below(2) == 0 ? 100 : a_.number();
    // Null options are valid, so these are never null.
    options.struct_size = a_.below(32) != 0 ? sizeof(options) : 0;
    zks_bases made{};
    if (CALL(zks_bases_create, a_.stream_list(), a_.group(), a_.span(), &options, &made)) keep(bases_, made.id);
  };
  any({create_bases, [&] { destroy("zks_bases_destroy", bases_, zks_bases_destroy); },
       [&] { CALL(zks_bases_validate, a_.handle<zks_bases>(bases_)); },
       [&] { CALL(zks_msm, a_.stream_list(), request(), a_.host(), size); },
       [&] {
         zks_pending made{};
         if (CALL(zks_msm_start, a_.stream_list(), request(), &made)) keep(pending_, made.id);
       },
       [&] {
         zks_pending made{};
         if (CALL(zks_msm_start_sharded, a_.stream_list(), request(), temporary_runs(a_.number()), &made))
           keep(pending_, made.id);
       },
       [&] {
         size_t runs[3] = {};
         CALL(zks_bases_runs, a_.handle<zks_bases>(bases_), runs, 1 + a_.below(3));
       },
       [&] { CALL(zks_pending_is_done, pending(), a_.pointer<uint32_t>()); },
       [&] { CALL(zks_pending_wait, pending(), a_.host(), size); },
       [&] { destroy("zks_pending_destroy", pending_, zks_pending_destroy); },
       [&] {
         CALL(zks_fixed_base, a_.stream(), a_.group(), a_.span(), a_.host(), size / 2,
              {a_.host(), kUsual / 2, ZKS_MEMORY_HOST}, a_.one_of(2));
       }});
}

}  // namespace zks::test
