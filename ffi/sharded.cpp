// Sharded vectors and matrices.
#include "ops/vec/sharded.hpp"

#include "ops/vec/reduce.hpp"
#include "sharded_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

namespace {

class Computation {
 public:
  explicit Computation(const zks_sharded_request* request)
      : request_(read_struct(request, "request")), field_(FieldId{request_.field}) {}

  void run() const {
    const zks_sharded_op op = request_.op;
    if (op <= ZKS_VEC_FROM_MONTGOMERY) return map(static_cast<Pointwise>(op));
    switch (op) {
      case ZKS_SHARDED_MUL_MIXED:
        return multiply_mixed_sharded(field_, output(), input(0), input(1));
      case ZKS_SHARDED_SCALE_BASE:
        return scale_base_sharded(field_, output(), input(0), constant(0, 1));
      case ZKS_SHARDED_MUL_BY_POWERS:
        return multiply_by_powers_sharded(field_, output(), input(0), constant(0, 2), constant(1, 2),
                                          choice<Order::kBitReversed>(request_.order, "order"));
      case ZKS_SHARDED_BATCH_INVERSE:
        return invert_sharded(field_, output(), input(0));
      case ZKS_SHARDED_BIT_REVERSE:
        return bit_reverse_sharded(field_, output(), input(0), request_.width);
      case ZKS_SHARDED_SUM:
        return sum_sharded(field_, value(), input(0));
      case ZKS_SHARDED_DOT:
        return dot_sharded(field_, value(), input(0), input(1));
      case ZKS_SHARDED_EVALUATE:
        return evaluate_sharded(field_, value(), input(0), constant(0, 1));
      case ZKS_SHARDED_DIVIDE_BY_LINEAR:
        return divide_by_linear_sharded(field_, output(), value(), input(0), constant(0, 1));
      default:
        fail(Status::kInvalidArgument, "op has the unknown value ", op);
    }
  }

 private:
  void map(Pointwise op) const {
    std::vector<ShardedVector> inputs;
    while (std::ssize(inputs) < input_count(op)) inputs.push_back(input(inputs.size()));
    const bool scales = op == Pointwise::kScale || op == Pointwise::kMulSubScale;
    map_sharded(field_, op, output(), inputs, scales ? constant(0, 1) : Element());
  }

  ShardedVector output() const { return sharded_of(request_.output, "output"); }
  ShardedVector input(size_t index) const { return sharded_of(request_.inputs[index], "inputs"); }
  Span value() const { return span_of(request_.value, "value"); }

  Element constant(size_t index, size_t count) const {
    const Span constants = span_of(request_.constants, "constants");
    const size_t bytes = element_bytes(field_);
    check_same_length(count_elements(constants, bytes, "constants"), "constants", count, "the operation's list");
    if (!constants.is_pageable()) fail(Status::kInvalidArgument, "constants must be ordinary host memory");
    Element element;
    std::memcpy(element.limbs, constants.address() + index * bytes, bytes);
    return element;
  }

  zks_sharded_request request_;
  FieldId field_;
};

}  // namespace

zks_status zks_redistribute(zks_sharded destination, zks_sharded source) {
  return call([&] {
    const bool gathers = destination.shards.count < source.shards.count;
    redistribute(sharded_of(destination, "destination"), sharded_of(source, "source"),
                 gathers ? Workers::kSources : Workers::kDestinations);
  });
}

zks_status zks_sharded_compute(const zks_sharded_request* request) {
  return call([&] { Computation(request).run(); });
}

zks_status zks_reduce_scatter(zks_field field, zks_spans shards, zks_spans addends) {
  return call([&] { reduce_scatter(FieldId{field}, spans_of(shards, "shards"), spans_of(addends, "addends")); });
}

zks_status zks_all_reduce(zks_field field, zks_spans replicas, zks_spans addends) {
  return call([&] { all_reduce(FieldId{field}, spans_of(replicas, "replicas"), spans_of(addends, "addends")); });
}

zks_status zks_matrix_copy(const zks_matrix* destination, const zks_matrix* source) {
  return call([&] { copy_matrix(matrix_of(destination, "destination"), matrix_of(source, "source")); });
}

zks_status zks_matrix_fetch_neighbours(zks_spans halos, const zks_matrix* matrix, zks_neighbours side) {
  return call([&] {
    fetch_neighbours(spans_of(halos, "halos"), matrix_of(matrix, "matrix"), choice<Neighbours::kBefore>(side, "side"));
  });
}
