// From a pass's spans to its kernel's views.
#pragma once

#include "launch/op.hpp"
#include "ops/ntt/butterfly.hpp"
#include "ops/ntt/table.hpp"

namespace zks {

template <class T>
PassSide<T> side_of(View<T> data, const PassOperand& operand) {
  return {data.template at<std::remove_const_t<T>>(-operand.bytes_before), operand.column_stride, operand.outer_stride,
          operand.point_stride, operand.reversed};
}

template <class F>
PassArguments<F> pass_arguments(Op& op, const Twiddles& twiddles, const PassJob& job) {
  return {.pass = job.pass,
          .in = side_of(op.read<F>(job.in.span), job.in),
          .out = side_of(op.write<F>(job.out.span), job.out),
          .twiddles = op.read<F>(twiddles.plain),
          .root_node = twiddles.root_node,
          .row_factors = job.applies_row_factors ? op.read<F>(twiddles.row_factors) : ReadView<F>(),
          .halvings = job.halvings,
          .columns = job.columns,
          .first_outer = job.first_outer,
          .log_outers = job.log_outers,
          .split_twiddles = op.read(twiddles.split),
          .split_stages = twiddles.split_stages};
}

}  // namespace zks
