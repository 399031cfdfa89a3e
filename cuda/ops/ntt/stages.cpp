#include "ops/ntt/stages.hpp"

#include "ops/ntt/sliced.hpp"
#include "ops/ntt/streamed.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

// With fewer elements for each multiprocessor, the portable kernels end sooner: their tiles can be smaller.
constexpr size_t kMinSlicedElements = 1900;
constexpr size_t kMinStreamedElements = 4096;

// A short pass on tensor cores costs nearly as much as a full one, and a pass for row factors as much. Below so many
// stages the others do not make up for that.
constexpr uint32_t kMinStagesWithShortPass = 20;
constexpr uint32_t kMinStagesWithFactorPass = 22;

}  // namespace

Span optional_scratch(Stream& stream, size_t bytes) {
  if (bytes > stream.memory().account.headroom()) return {};
  try {
    return Span::allocate(stream, bytes);
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return {};
  }
}

void Passes::launch(Stream& stream, const PassJob& job) const {
  if (job.pass.slicing.applies) return table_for<SlicedTable>(field).launch_pass(stream, network, *twiddles, job);
  if (const std::optional<StreamedShape> shape = streamed_shape(*twiddles, job))
    return table_for<StreamedTable>(field).launch_pass(stream, network, *shape, *twiddles, job);
  table_for<NttTable>(field).launch_pass(stream, network, *twiddles, job);
}

bool Passes::is_streamed(const PassJob& job) const { return streamed_shape(*twiddles, job).has_value(); }

bool Passes::try_launch_after(Stream& stream, const Passes& inverse, const PassJob& last, const PassJob& first) const {
  const std::optional<StreamedShape> shape = streamed_shape(*twiddles, first);
  if (!shape || shape->log_run == 0 || inverse.field != field || shape != streamed_shape(*inverse.twiddles, last))
    return false;
  const Span counter = optional_scratch(stream, sizeof(uint32_t));
  if (counter.empty()) return false;
  fill(stream, counter, 0);
  table_for<StreamedTable>(field).launch_fused(stream, *shape, {*inverse.twiddles, last, *twiddles, first, counter});
  return true;
}

Stages::Stages(Stream& stream, const Domain& domain, Direction direction, Network network, uint32_t first_stage)
    : domain_(domain), direction_(direction), network_(network), first_stage_(first_stage) {
  if (gains_from_tensor_cores(stream, 1))
    twiddles_ = sliced_twiddles_for(stream, domain, direction, network, first_stage);
  if (twiddles_ == nullptr) twiddles_ = twiddles_for(stream, domain, direction, network);
}

Passes Stages::passes_for(Stream& stream, const Batch& batch, bool reverses) const {
  Passes passes{domain_.field, network_, best_twiddles_for(stream, batch)};
  const Twiddles& twiddles = *passes.twiddles;
  const Workload work{domain_.log_size, first_stage_, batch.columns, batch.width, !twiddles.shoup.empty(), reverses};
  passes.list = twiddles.sliced.empty() ? table_for<NttTable>(domain_.field).schedule(stream, network_, work)
                                        : schedule_sliced_passes(network_, work, !twiddles.row_factors.empty());
  return passes;
}

std::shared_ptr<const Twiddles> Stages::best_twiddles_for(Stream& stream, const Batch& batch) const {
  const size_t columns = batch.columns * batch.width;
  if (gains_from_tensor_cores(stream, columns) && !gains_from_tensor_cores(stream, 1)) {
    if (auto sliced = sliced_twiddles_for(stream, domain_, direction_, network_, first_stage_)) return sliced;
  }
  if (!gains_from_streaming(stream, columns)) return twiddles_;
  auto streamed = std::make_shared<Twiddles>(*twiddles_);
  streamed->shoup = shoup_twiddles_for(stream, domain_, direction_, *twiddles_, batch.width);
  return streamed;
}

template <class Table>
bool Stages::has_kernels_for(const Stream& stream, size_t columns, size_t min_elements) const {
  const DeviceProperties& device = stream.device().properties();
  return device.kernels == KernelSet::kHopper && columns << stages() >= min_elements * device.multiprocessors &&
         find_table<Table>(static_cast<uint32_t>(domain_.field)) != nullptr;
}

bool Stages::gains_from_streaming(const Stream& stream, size_t columns) const {
  return stages() >= kMirroredShape.stages && has_kernels_for<StreamedTable>(stream, columns, kMinStreamedElements);
}

bool Stages::gains_from_tensor_cores(const Stream& stream, size_t columns) const {
  if (!can_be_sliced(domain_.log_size, first_stage_) ||
      !has_kernels_for<SlicedTable>(stream, columns, kMinSlicedElements))
    return false;
  if (network_ == Network::kGentlemanSande && has_row_factors(domain_, direction_, network_))
    return stages() >= kMinStagesWithFactorPass;
  return stages() >= kMinStagesWithShortPass || round_up(stages(), Slicing::kLogPoints) - stages() <= 1;
}

}  // namespace zks
