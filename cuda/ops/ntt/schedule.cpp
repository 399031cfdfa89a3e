#include "ops/ntt/schedule.hpp"

#include <algorithm>

namespace zks {
namespace {

// The stages of each pass, from the most strided to the last. As few passes as fit, of similar depth, in whole rounds
// where possible.
std::vector<uint32_t> split_stages(uint32_t stages, uint32_t round, uint32_t strided_max, uint32_t last_max) {
  std::vector<uint32_t> split;
  for (auto later = static_cast<uint32_t>(ceil_div(stages - std::min(stages, last_max), strided_max)); later > 0;
       --later) {
    const uint32_t later_max = (later - 1) * strided_max + last_max;
    const uint32_t least = std::max(stages - std::min(stages, later_max), 1U);
    const uint32_t even = std::clamp(stages / (later + 1), least, strided_max);
    const uint32_t down = even / round * round;
    const uint32_t up = down + round;
    uint32_t chosen = even;
    if (down >= least) {
      chosen = down;
    } else if (up <= strided_max && up + later * round <= stages) {
      chosen = up;
    }
    split.push_back(chosen);
    stages -= chosen;
  }
  split.push_back(stages);
  return split;
}

// A streamed kernel takes runs of half the length if that saves a pass, and can reverse only in one shape.
void adapt_to_streaming(std::vector<uint32_t>& split, const std::vector<uint32_t>& with_short_runs, Workload work) {
  const bool has_whole_runs = work.width == 1 || (work.width >= kMinStreamedInner && work.width % 4 == 0);
  if (has_whole_runs && with_short_runs.size() < split.size()) split = with_short_runs;
  const uint32_t stages = work.log_size - work.first_stage;
  if (work.reverses && work.width == 1 && split.size() == 2 &&
      stages <= kMirroredShape.stages + kStreamedShapes[1].stages)
    split = {stages - kMirroredShape.stages, kMirroredShape.stages};
}

void plan_rounds(Pass& pass, Network network, Tuning tuning) {
  const uint32_t held = tuning.log_values;
  if (pass.stages < held) return;
  const auto add = [&](uint32_t shift, uint32_t stages) {
    pass.rounds[pass.round_count++] = {static_cast<uint8_t>(shift), static_cast<uint8_t>(stages)};
  };
  for (uint32_t left = pass.stages; left > 0; left -= std::min(left, held)) {
    add(left - std::min(left, held), std::min(left, held));
  }
  // In the last round neighbouring threads are far apart. One more, without stages, makes their accesses coalesce.
  const bool scattered = (tuning.element_bytes << pass.log_tile_inner) < 32;
  if (scattered && pass.stages > held) add(pass.stages - held, 0);
  if (network == Network::kGentlemanSande) std::reverse(pass.rounds, pass.rounds + pass.round_count);
}

}  // namespace

std::vector<Pass> schedule_passes(Network network, Workload work, Tuning tuning, Machine machine) {
  uint32_t max_tile = tuning.max_log_tile;
  while (tuning.shared_bytes(max_tile) > machine.shared_memory_per_block) --max_tile;
  // Small work is spread over the whole device, in blocks of at least a warp.
  const uint64_t elements = work.columns * work.width << work.log_size;
  uint32_t wanted_tile = std::min(tuning.preferred_log_tile, max_tile);
  while (wanted_tile > tuning.log_values + 5 && elements >> wanted_tile < 2 * uint64_t{machine.multiprocessors}) {
    --wanted_tile;
  }
  // Nor does it strain the memory, so shorter runs may save it a pass or a round.
  if (wanted_tile < tuning.preferred_log_tile)
    tuning.min_log_run = std::min(tuning.min_log_run, ceil_log2(64 / tuning.element_bytes));

  const uint32_t all_stages = work.log_size - work.first_stage;
  const auto split_for = [&](uint32_t log_run) {
    return split_stages(all_stages, tuning.log_values, max_tile - log_run,
                        max_tile - std::min(log_run, ceil_log2(work.width)));
  };
  std::vector<uint32_t> split = split_for(tuning.min_log_run);
  if (work.is_streamed) adapt_to_streaming(split, split_for(kStreamedShapes[1].log_run), work);
  std::vector<Pass> passes;
  passes.reserve(split.size());
  uint32_t stage = work.first_stage;
  for (const uint32_t stages : split) {
    Pass pass{};
    pass.first_stage = stage;
    pass.stages = stages;
    stage += stages;
    pass.inner = work.width << (work.log_size - stage);
    const uint32_t spare = wanted_tile - std::min(wanted_tile, stages);
    pass.log_tile_inner = std::min({std::max(spare, tuning.min_log_run), ceil_log2(pass.inner), max_tile - stages});
    pass.log_tile_outer =
        std::min(spare - std::min(spare, pass.log_tile_inner), ceil_log2(work.columns << pass.first_stage));
    plan_rounds(pass, network, tuning);
    passes.push_back(pass);
  }
  if (network == Network::kGentlemanSande) std::ranges::reverse(passes);
  return passes;
}

std::vector<Pass> schedule_sliced_passes(Network network, Workload work, bool with_row_factors) {
  constexpr uint32_t kFull = Slicing::kLogPoints;
  constexpr Tuning kTuning = tuning_for<32>();
  const uint32_t upper_stages = work.log_size - lower_stages_of(work.log_size);
  const auto sliced_at = [&](uint32_t stage, uint32_t stages) {
    return Pass{
        .first_stage = stage,
        .stages = kFull,
        .inner = work.width << (work.log_size - stage - kFull),
        .slicing = {.applies = true, .stages = static_cast<uint8_t>(stages), .is_lower = stage >= upper_stages}};
  };
  // Only the first pass may be short, so that the last one can reverse.
  const uint32_t first_stages = (work.log_size - work.first_stage - 1) % kFull + 1;
  std::vector<Pass> passes{sliced_at(work.first_stage, first_stages)};
  if (first_stages == kTuning.log_values && work.first_stage + first_stages < upper_stages) {
    passes[0] = {.first_stage = work.first_stage,
                 .stages = first_stages,
                 .inner = passes[0].inner << (kFull - first_stages),
                 .log_tile_inner = kTuning.preferred_log_tile - first_stages};
    plan_rounds(passes[0], network, kTuning);
  }
  for (uint32_t stage = work.first_stage + first_stages; stage < work.log_size; stage += kFull)
    passes.push_back(sliced_at(stage, kFull));
  if (network == Network::kGentlemanSande) std::ranges::reverse(passes);
  const auto is_lower = [](const Pass& pass) { return pass.slicing.is_lower; };
  std::ranges::adjacent_find(passes, std::not_equal_to(), is_lower)->slicing.factors = Factors::kBetween;
  if (with_row_factors) {
    // A pass has whole elements only at its end, so factors on the input take a pass of their own.
    if (network == Network::kGentlemanSande) passes.insert(passes.begin(), sliced_at(work.log_size - kFull, 0));
    (network == Network::kGentlemanSande ? passes.front() : passes.back()).slicing.factors = Factors::kRows;
  }
  passes[passes.size() - (passes.back().slicing.applies ? 1 : 2)].slicing.reduces = true;
  return passes;
}

}  // namespace zks
