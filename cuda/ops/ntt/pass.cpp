#include "ops/ntt/pass.hpp"

#include "ops/ntt/kernels.hpp"
#include "runtime/memory/operation.hpp"

namespace zks {
namespace {

template <class F>
PassSide<F> side_of(const PassOperand& operand) {
  return {operand.span.as<F>(), operand.column_stride, operand.outer_stride, operand.point_stride, operand.reversed};
}

template <class Field, Network kNetwork>
void launch_typed(Stream& stream, const Tables& tables, const PassJob& job) {
  using F = typename Field::Inline;
  const PassArguments<F> args{job.pass,
                              side_of<F>(job.in),
                              side_of<F>(job.out),
                              tables.twiddles.as<F>(),
                              tables.root_node,
                              job.applies_row_factors ? tables.row_factors.as<F>() : nullptr,
                              job.halvings,
                              job.columns,
                              job.first_outer,
                              job.log_outers,
                              tables.split_twiddles.address(),
                              tables.split_stages};
  // Below this the launches take as long as the work.
  const Length length = length_for(job.out.span.size() / 4);
  launch(stream,
         {reads(tables.twiddles), reads(tables.split_twiddles), reads(tables.row_factors), reads(job.in.span),
          writes(job.out.span)},
         length, [args](Launch on) {
           if (args.pass.round_count == 0) {
             const ShallowPass<F, kNetwork> kernel{args};
             for_each(on, kernel.threads(), kernel);
           } else {
             const TiledPass<Field, kNetwork> kernel(args);
             for_each_block(on, kernel.grid(), kernel);
           }
         });
}

}  // namespace

std::vector<Pass> schedule_on(const Stream& stream, FieldId field, Network network, Workload work) {
  const DeviceProperties& device = stream.device().properties();
  return schedule_passes(network, work, tuning_for(static_cast<uint32_t>(element_bytes(field))),
                         {device.multiprocessors, device.shared_memory_per_block});
}

void launch_pass(Stream& stream, FieldId field, Network network, const Tables& tables, const PassJob& job) {
  visit(field, [&]<class F>() {
    if (network == Network::kCooleyTukey) {
      launch_typed<F, Network::kCooleyTukey>(stream, tables, job);
    } else {
      launch_typed<F, Network::kGentlemanSande>(stream, tables, job);
    }
  });
}

}  // namespace zks
