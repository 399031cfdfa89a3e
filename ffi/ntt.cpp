// Transforms.
#include "ops/ntt/ntt.hpp"

#include "ops/ntt/sharded.hpp"
#include "ops/point_ntt/point_ntt.hpp"
#include "sharded_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

namespace {

Direction direction_of(zks_direction direction) { return choice<Direction::kInverse>(direction, "direction"); }

NttPlan plan_of(const zks_ntt_plan* pointer, zks_direction direction) {
  const zks_ntt_plan plan = read_struct(pointer, "plan");
  const Order coefficients = choice<Order::kBitReversed>(plan.coefficient_order, "coefficient_order");
  const Order evaluations = choice<Order::kBitReversed>(plan.evaluation_order, "evaluation_order");
  return {planned_domain(plan),
          direction_of(direction) == Direction::kForward ? Orders{coefficients, evaluations}
                                                         : Orders{evaluations, coefficients},
          {choice<Major::kRow>(plan.major, "major"), plan.columns, plan.input_stride, plan.output_stride}};
}

NttPlan extension_of(const zks_ntt_plan* plan, zks_order input_order) {
  NttPlan extension = plan_of(plan, ZKS_DIRECTION_FORWARD);
  extension.orders.input = choice<Order::kBitReversed>(input_order, "input_order");
  return extension;
}

ShardedPlan sharded_plan_of(const zks_ntt_plan* plan, zks_direction direction, zks_distribution coefficients,
                            size_t shards) {
  return ShardedPlan::from(plan_of(plan, direction), direction_of(direction),
                           choice<Distribution::kCyclic>(coefficients, "coefficients"), shards);
}

}  // namespace

zks_status zks_ntt_plan_init(zks_field field, uint32_t log_size, zks_ntt_plan* plan) {
  return pure_call([&] {
    const Domain domain = Domain::standard(FieldId{field}, log_size);
    const size_t size = callers_size(plan, "plan");
    std::memset(plan, 0, size);
    plan->struct_size = size;
    write_struct(plan, "plan",
                 {.field = field,
                  .log_size = log_size,
                  .root = domain.root.as<zks_element>(),
                  .shift = domain.shift.as<zks_element>(),
                  .columns = 1});
  });
}

zks_status zks_ntt_plan_check(const zks_ntt_plan* plan) {
  return pure_call([&] { plan_of(plan, ZKS_DIRECTION_FORWARD).domain.check(); });
}

zks_status zks_ntt(zks_streams streams, const zks_ntt_plan* plan, zks_direction direction, zks_span output,
                   zks_span input) {
  return call([&] {
    zks::transform(streams_of(streams), plan_of(plan, direction), direction_of(direction), span_of(output, "output"),
                   span_of(input, "input"));
  });
}

zks_status zks_lde(zks_streams streams, const zks_ntt_plan* plan, uint32_t log_blowup, zks_order input_order,
                   zks_span output, zks_span input) {
  return call([&] {
    extend(streams_of(streams), extension_of(plan, input_order), log_blowup, span_of(output, "output"),
           span_of(input, "input"));
  });
}

zks_status zks_ntt_columns(const zks_ntt_plan* plan, zks_direction direction, zks_spans shards) {
  return call(
      [&] { transform_columns(spans_of(shards, "shards"), plan_of(plan, direction), direction_of(direction)); });
}

zks_status zks_matrix_ntt(const zks_ntt_plan* plan, zks_direction direction, const zks_matrix* matrix) {
  return call(
      [&] { transform_matrix(matrix_of(matrix, "matrix"), plan_of(plan, direction), direction_of(direction)); });
}

zks_status zks_matrix_lde(const zks_ntt_plan* plan, uint32_t log_blowup, zks_order input_order,
                          const zks_matrix* output, const zks_matrix* input) {
  return call([&] {
    extend_matrix(matrix_of(output, "output"), matrix_of(input, "input"), extension_of(plan, input_order), log_blowup);
  });
}

zks_status zks_ntt_sharded(const zks_ntt_plan* plan, zks_direction direction, zks_distribution coefficients,
                           zks_spans shards) {
  return call([&] {
    transform_sharded(sharded_plan_of(plan, direction, coefficients, shards.count), spans_of(shards, "shards"));
  });
}

zks_status zks_ntt_step_count(const zks_ntt_plan* plan, zks_direction direction, zks_distribution coefficients,
                              size_t shards, size_t* count) {
  return pure_call([&] { required(count, "count") = sharded_plan_of(plan, direction, coefficients, shards).steps(); });
}

zks_status zks_ntt_step(zks_stream stream, const zks_ntt_plan* plan, zks_direction direction,
                        zks_distribution coefficients, size_t shard, size_t shards, size_t step, zks_span output,
                        zks_span input) {
  return call([&] {
    run_shard_step(*stream_of(stream), sharded_plan_of(plan, direction, coefficients, shards), shard, step,
                   span_of(output, "output"), span_of(input, "input"));
  });
}

zks_status zks_point_ntt(zks_streams streams, const zks_point_ntt_request* request) {
  return call([&] {
    const zks_point_ntt_request given = read_struct(request, "request");
    transform_points(streams_of(streams), GroupId{given.group}, plan_of(given.plan, given.direction),
                     direction_of(given.direction), spans_of(given.points, "points"));
  });
}
