#include "ops/ntt/local.hpp"

namespace zks {
namespace {

// Memory moves in sectors of this size, so narrower rows are cheaper to reverse in a tiled pass of their own.
constexpr size_t kSectorBytes = 32;

// A longer column is taken whole. Smaller pieces of a batch would spend more of their time starting and ending.
constexpr size_t kWantedScratchBytes = 256 << 20;

size_t degree_over(const Domain& wide, const Domain& narrow) {
  return element_bytes(wide.field) / element_bytes(narrow.field);
}

// Where either would need a reversal, the one whose natural side has the coefficients.
Network network_for(Direction direction, Orders orders) {
  const bool starts_natural =
      orders.input != orders.output ? orders.input == Order::kNatural : direction == Direction::kForward;
  return starts_natural ? Network::kCooleyTukey : Network::kGentlemanSande;
}

}  // namespace

LocalTransform::LocalTransform(Stream& stream, const Domain& domain, Direction direction, Orders orders)
    : domain_(domain.in_smallest_field()),
      degree_(degree_over(domain, domain_)),
      direction_(direction),
      network_(network_for(direction, orders)),
      reversal_(reversal_for(network_, orders)),
      stages_(stream, domain_, direction, network_) {}

LocalTransform::Reversal LocalTransform::reversal_for(Network network, Orders orders) {
  if (orders.input != orders.output) return Reversal::kNone;
  const bool input_fits = (orders.input == Order::kNatural) == (network == Network::kCooleyTukey);
  return input_fits ? Reversal::kOutput : Reversal::kInput;
}

void LocalTransform::run(Stream& stream, Batch out, Batch in, Scratch scratch) const {
  run_or_hand_over(stream, std::move(out), std::move(in), scratch, nullptr);
}

void LocalTransform::run_or_hand_over(Stream& stream, Batch out, Batch in, Scratch scratch,
                                      const Takeover& takeover) const {
  out = std::move(out).of_coefficients(degree_);
  in = std::move(in).of_coefficients(degree_);
  const size_t bytes = element_bytes(domain_.field);
  // The pass with the last stage can reverse as it goes, if no block overwrites what another has yet to read.
  const bool can_fuse = reversal_ == (network_ == Network::kCooleyTukey ? Reversal::kOutput : Reversal::kInput);
  const bool reads_elsewhere = reversal_ == Reversal::kInput && in.span.address() != out.span.address();
  const Passes passes = stages_.passes_for(stream, in, can_fuse && (reads_elsewhere || scratch == Scratch::kColumns));
  if (can_fuse) {
    const Route direct{out, out, in, reversal_};
    const Pass& reversing = reversal_ == Reversal::kOutput ? passes.list.back() : passes.list.front();
    const bool whole_sectors =
        in.width * bytes >= kSectorBytes || passes.is_streamed(job_for(passes, reversing, direct));
    if (passes.list.size() == 1 || (whole_sectors && reads_elsewhere))
      return run_passes(stream, passes, direct, takeover);
    if (whole_sectors && scratch == Scratch::kColumns && in.width == 1 && try_through_scratch(stream, passes, out, in))
      return;
  }
  if (reversal_ == Reversal::kInput) reverse_rows(stream, bytes, out, in, domain_.log_size);
  run_passes(stream, passes, {out, out, reversal_ == Reversal::kInput ? out : in}, takeover);
  if (reversal_ == Reversal::kOutput) reverse_rows(stream, bytes, out, out, domain_.log_size);
}

PartedTransform LocalTransform::in_parts(Stream& stream, const Span& column, uint32_t log_parts) const {
  const Batch data = Batch{column}.of_coefficients(degree_);
  const Passes passes = stages_.passes_for(stream, data);
  std::vector<PassJob> jobs;
  jobs.reserve(passes.list.size());
  for (const Pass& pass : passes.list) jobs.push_back(job_for(passes, pass, {data, data, data}));
  return {passes, jobs, log_parts};
}

bool LocalTransform::try_through_scratch(Stream& stream, const Passes& passes, const Batch& out,
                                         const Batch& in) const {
  const size_t bytes = element_bytes(domain_.field);
  const size_t column_bytes = domain_.size() * bytes;
  const size_t pieces = ceil_div(in.columns, std::max<size_t>(kWantedScratchBytes / column_bytes, 1));
  const size_t columns = ceil_div(in.columns, pieces);
  const Batch between{optional_scratch(stream, columns * column_bytes), columns, domain_.size()};
  if (between.span.empty()) return false;
  for (size_t first = 0; first < in.columns; first += columns) {
    const auto piece_of = [&](const Batch& batch) {
      return Batch{batch.span.from(first * batch.stride * bytes), std::min(columns, in.columns - first), batch.stride};
    };
    run_passes(stream, passes, {piece_of(out), between, piece_of(in), reversal_}, nullptr);
  }
  return true;
}

PassJob LocalTransform::job_for(const Passes& passes, const Pass& pass, const Route& route) const {
  const bool first = &pass == &passes.list.front();
  const bool last = &pass == &passes.list.back();
  // On tensor cores the factors between the parts do that.
  const bool divides = direction_ == Direction::kInverse && passes.twiddles->sliced.empty();
  const auto read = first && route.fused == Reversal::kInput ? PassOperand::bit_reversed : PassOperand::in_order;
  const auto write = last && route.fused == Reversal::kOutput ? PassOperand::bit_reversed : PassOperand::in_order;
  return {.pass = pass,
          .in = read(first ? route.in : route.between, pass),
          .out = write(last ? route.out : route.between, pass),
          .columns = route.in.columns,
          .applies_row_factors = network_ == Network::kCooleyTukey ? last : first,
          .halvings = last && divides ? domain_.log_size : 0};
}

void LocalTransform::run_passes(Stream& stream, const Passes& passes, const Route& route,
                                const Takeover& takeover) const {
  for (const Pass& pass : passes.list) {
    const PassJob job = job_for(passes, pass, route);
    if (&pass != &passes.list.back() || !takeover || !takeover(passes, job)) passes.launch(stream, job);
  }
}

LocalExtension::LocalExtension(Stream& stream, const Domain& domain, uint32_t log_blowup, Orders orders)
    : domain_(domain.in_smallest_field()),
      degree_(degree_over(domain, domain_)),
      log_blowup_(log_blowup),
      output_order_(orders.output),
      interpolation_(stream, domain_.raised(log_blowup).without_shift(), Direction::kInverse,
                     {orders.input, Order::kNatural}),
      evaluation_(stream, domain_, Direction::kForward, Network::kCooleyTukey, log_blowup) {}

void LocalExtension::run(Stream& stream, Batch out, Batch in) const {
  out = std::move(out).of_coefficients(degree_);
  in = std::move(in).of_coefficients(degree_);
  const Passes passes = evaluation_.passes_for(stream, in);
  const auto job_for = [&](const Pass& pass) {
    return PassJob{pass, PassOperand::in_order(out, pass), PassOperand::in_order(out, pass), in.columns};
  };
  PassJob first = job_for(passes.list.front());
  bool is_fused = false;
  interpolation_.run_or_hand_over(stream, out, in, Scratch::kNone, [&](const Passes& inverse, const PassJob& last) {
    return is_fused = passes.try_launch_after(stream, inverse, last, first);
  });
  if (!is_fused) {
    // Every coset starts from the coefficients, so the one that overwrites them goes last.
    first.in.outer_stride = 0;
    for (first.log_outers = 0; first.log_outers < log_blowup_; ++first.log_outers) {
      first.first_outer = pow2(first.log_outers);
      passes.launch(stream, first);
    }
    first.first_outer = first.log_outers = 0;
    passes.launch(stream, first);
  }
  for (const Pass& pass : std::span(passes.list).subspan(1)) passes.launch(stream, job_for(pass));
  if (output_order_ == Order::kNatural) reverse_rows(stream, element_bytes(domain_.field), out, out, domain_.log_size);
}

}  // namespace zks
