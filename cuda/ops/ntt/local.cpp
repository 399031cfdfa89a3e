#include "ops/ntt/local.hpp"

namespace zks {
namespace {

// Memory moves in sectors of this size, so narrower rows are cheaper to reverse in a tiled pass of their own.
constexpr size_t kSectorBytes = 32;

Span optional_scratch(Stream& stream, size_t bytes) {
  if (bytes > stream.memory().account.headroom()) return {};
  try {
    return Span::allocate(stream, bytes);
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return {};
  }
}

size_t degree_over(const Domain& wide, const Domain& narrow) {
  return element_bytes(wide.field) / element_bytes(narrow.field);
}

}  // namespace

LocalTransform::LocalTransform(Stream& stream, const Domain& domain, Direction direction, Orders orders)
    : domain_(domain.in_smallest_field()), degree_(degree_over(domain, domain_)), direction_(direction) {
  if (orders.input != orders.output) {
    network_ = orders.input == Order::kNatural ? Network::kCooleyTukey : Network::kGentlemanSande;
    reversal_ = Reversal::kNone;
  } else {
    // The network whose natural side has the coefficients.
    network_ = direction == Direction::kForward ? Network::kCooleyTukey : Network::kGentlemanSande;
    const bool input_fits = (orders.input == Order::kNatural) == (network_ == Network::kCooleyTukey);
    reversal_ = input_fits ? Reversal::kOutput : Reversal::kInput;
  }
  twiddles_ = twiddles_for(stream, domain_, direction, network_);
}

void LocalTransform::run(Stream& stream, Batch out, Batch in, Scratch scratch) const {
  out = out.of_coefficients(degree_);
  in = in.of_coefficients(degree_);
  const size_t bytes = element_bytes(domain_.field);
  const std::vector<Pass> passes =
      table_for<NttTable>(domain_.field).schedule(stream, network_, {domain_.log_size, 0, in.columns, in.width});
  if (reversal_ == Reversal::kNone) return run_passes(stream, passes, out, out, in, Reversal::kNone);

  // The pass with the last stage can reverse as it goes, if no block overwrites what another has yet to read.
  if ((reversal_ == Reversal::kOutput) == (network_ == Network::kCooleyTukey)) {
    const bool whole_sectors = in.width * bytes >= kSectorBytes;
    const bool reads_elsewhere = reversal_ == Reversal::kInput && in.span.address() != out.span.address();
    if (passes.size() == 1 || (whole_sectors && reads_elsewhere))
      return run_passes(stream, passes, out, out, in, reversal_);
    if (whole_sectors && scratch == Scratch::kOneColumn && in.columns * in.width == 1) {
      const Batch column{optional_scratch(stream, domain_.size() * bytes)};
      if (!column.span.empty()) return run_passes(stream, passes, out, column, in, reversal_);
    }
  }
  if (reversal_ == Reversal::kInput) reverse_rows(stream, bytes, out, in, domain_.log_size);
  run_passes(stream, passes, out, out, reversal_ == Reversal::kInput ? out : in, Reversal::kNone);
  if (reversal_ == Reversal::kOutput) reverse_rows(stream, bytes, out, out, domain_.log_size);
}

void LocalTransform::run_passes(Stream& stream, std::span<const Pass> passes, const Batch& out, const Batch& between,
                                const Batch& in, Reversal fused) const {
  for (const Pass& pass : passes) {
    const bool first = &pass == &passes.front();
    const bool last = &pass == &passes.back();
    const auto read = first && fused == Reversal::kInput ? PassOperand::bit_reversed : PassOperand::in_order;
    const auto write = last && fused == Reversal::kOutput ? PassOperand::bit_reversed : PassOperand::in_order;
    table_for<NttTable>(domain_.field)
        .launch_pass(stream, network_, twiddles_,
                     {.pass = pass,
                      .in = read(first ? in : between, pass),
                      .out = write(last ? out : between, pass),
                      .columns = in.columns,
                      .applies_row_factors = network_ == Network::kCooleyTukey ? last : first,
                      .halvings = last && direction_ == Direction::kInverse ? domain_.log_size : 0});
  }
}

LocalExtension::LocalExtension(Stream& stream, const Domain& domain, uint32_t log_blowup, Orders orders)
    : domain_(domain.in_smallest_field()),
      degree_(degree_over(domain, domain_)),
      log_blowup_(log_blowup),
      output_order_(orders.output),
      interpolation_(stream, domain_.raised(log_blowup).without_shift(), Direction::kInverse,
                     {orders.input, Order::kNatural}),
      twiddles_(twiddles_for(stream, domain_, Direction::kForward, Network::kCooleyTukey)) {}

void LocalExtension::run(Stream& stream, Batch out, Batch in) const {
  out = out.of_coefficients(degree_);
  in = in.of_coefficients(degree_);
  interpolation_.run(stream, out, in, Scratch::kNone);
  const Workload work{domain_.log_size, log_blowup_, in.columns, in.width};
  const std::vector<Pass> passes = table_for<NttTable>(domain_.field).schedule(stream, Network::kCooleyTukey, work);
  for (const Pass& pass : passes) {
    PassJob job{pass, PassOperand::in_order(out, pass), PassOperand::in_order(out, pass), in.columns};
    if (&pass == &passes.front()) {
      // Every coset starts from the coefficients, so the one that overwrites them goes last.
      job.in.outer_stride = 0;
      for (job.log_outers = 0; job.log_outers < log_blowup_; ++job.log_outers) {
        job.first_outer = pow2(job.log_outers);
        table_for<NttTable>(domain_.field).launch_pass(stream, Network::kCooleyTukey, twiddles_, job);
      }
      job.first_outer = job.log_outers = 0;
    }
    table_for<NttTable>(domain_.field).launch_pass(stream, Network::kCooleyTukey, twiddles_, job);
  }
  if (output_order_ == Order::kNatural) reverse_rows(stream, element_bytes(domain_.field), out, out, domain_.log_size);
}

}  // namespace zks
