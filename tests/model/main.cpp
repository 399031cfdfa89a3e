// Projects times on several GPUs, by running the real host code over a driver that only keeps time.
//
// usage: zks_model OUT.tsv KERNEL_TIMES.tsv MEASURED.tsv
//        zks_model --record KERNEL_TIMES.tsv               on one GPU, with ZKSTREAMS_POSE_AS=8
#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <numeric>
#include <random>

#include "model/host_clock.hpp"
#include "model/recording_driver.hpp"
#include "model/timing_driver.hpp"
#include "model/workloads.hpp"
#include "runtime/platform.hpp"

namespace zks::model {
namespace {

constexpr size_t kCollectiveBytes = 256 << 20;
constexpr int kGpuCounts[] = {1, 2, 4, 8};
constexpr double kTolerance = 0.15;
// In bytes a second. So slow that an upload's time is inversely proportional to it.
constexpr double kSlowStagingRate = 1e8;

using Cases = std::vector<std::pair<std::string, Workload>>;

// Each is timed on 2, 4 and 8 GPUs against one.
Cases scaling_cases() {
  return {{"msm/2^24", msm_of(24, Inputs::kDealtAsBases)},
          {"msm/2^24/scalars-on-one", msm_of(24, Inputs::kScalarsOnFirstGpu)},
          {"msm/2^24/host-scalars", msm_of(24, Inputs::kScalarsOnHost)},
          {"msm/2^20", msm_of(20, Inputs::kDealtAsBases)},
          {"msm/2^20/scalars-on-one", msm_of(20, Inputs::kScalarsOnFirstGpu)},
          {"msm/2^18/scalars-on-one", msm_of(18, Inputs::kScalarsOnFirstGpu)},
          {"ntt/2^26", resident_ntt_of(26)},
          {"ntt/2^24/host", host_ntt_of(24)},
          {"groth16/2^24", groth16_of(24)},
          {"plonky3/keccak/2^19", keccak_stark_of(19)}};
}

// Each is timed on one GPU against the benchmark's case of that name.
Cases measured_cases() {
  return {{"msm/bn254/g1/2^20", msm_of(20, Inputs::kScalarsOnFirstGpu)},
          {"msm/bn254/g1/2^24", msm_of(24, Inputs::kScalarsOnFirstGpu)},
          {"msm/bn254/g1/2^24/host-scalars", msm_of(24, Inputs::kScalarsOnHost)},
          {"msm/bn254/g1/2^24/host-both", msm_of(24, Inputs::kBothOnHost)},
          {"ntt/bn254/2^26", resident_ntt_of(26)},
          {"ntt/bn254/2^24/host", host_ntt_of(24)},
          {"prove/plonky3/keccak/2^19/resident", keccak_stark_of(19)},
          {"copy/download/1GiB", download_of(1 << 30)}};
}

struct Outcome {
  double ms;
  size_t peak_bytes;
};

// After a run that makes the tables and fills the pools, as the benchmark has.
template <class TimedDriver, class Times>
Outcome run(std::unique_ptr<TimedDriver> owned, Times& times, const Workload& workload, int gpus, const Span& noise) {
  TimedDriver& driver = *owned;
  Platform platform(std::move(owned));
  std::vector<int> ordinals(gpus);
  std::iota(ordinals.begin(), ordinals.end(), 0);
  const CudaStreams set = create_streams(platform, ordinals);
  const Call call = workload(set, noise);
  const auto finish = [&] {
    call();
    for (const auto& stream : set) stream->synchronize();
  };
  finish();
  driver.start_timing(times);
  MemoryAccount& account = set.back()->device().account();
  account.reset_peak();
  const double start = host_now();
  finish();
  return {(host_now() - start) * 1e3, account.usage().peak};
}

void record(const std::string& path) {
  std::vector<uint64_t> words(kNoiseBytes / sizeof(uint64_t));
  std::mt19937_64 random(1);
  // Below 2^253, and so reduced.
  for (size_t i = 0; i < words.size(); ++i) words[i] = random() >> (i % 4 == 3 ? 3 : 0);
  KernelTimes times;
  const auto record_one = [&](const Workload& workload, int gpus) {
    run(std::make_unique<RecordingDriver>(), times, workload, gpus, Span::pageable(words.data(), kNoiseBytes));
  };
  for (const auto& [name, workload] : measured_cases()) record_one(workload, 1);
  for (const auto& [name, workload] : scaling_cases()) {
    for (const int gpus : kGpuCounts) record_one(workload, gpus);
  }
  times.write(path);
}

double measured_ms(const std::string& path, const std::string& name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name + '\t')) return std::stod(line.substr(name.size()));
  }
  fail(Status::kInvalidArgument, path, " has no case ", name);
}

// Returns whether the model is within the tolerance of every measured time.
bool project(const std::string& out_path, const std::string& times_path, const std::string& measured_path) {
  const KernelTimes times = KernelTimes::read(times_path);
  const auto noise = std::make_unique_for_overwrite<std::byte[]>(kNoiseBytes);
  std::memset(noise.get(), 1, kNoiseBytes);
  double staging_rate = kSlowStagingRate;
  const auto time = [&](const Workload& workload, Links links, int gpus) {
    return run(std::make_unique<TimingDriver>(links, staging_rate), times, workload, gpus,
               Span::pageable(noise.get(), kNoiseBytes));
  };
  // Hosts of one type differ by 40% in this rate, so it is fitted to the one that was measured.
  staging_rate *= time(upload_of(1 << 30), kNvlink, 1).ms / measured_ms(measured_path, "copy/upload/1GiB");
  std::ostringstream table;
  table.precision(4);
  table << "case\tms\tbaseline_ms\tpeak_bytes\n";
  const auto add_row = [&](const std::string& name, Outcome outcome, double baseline_ms) {
    table << "model/" << name << '\t' << outcome.ms << '\t' << baseline_ms << '\t' << outcome.peak_bytes << '\n';
  };

  for (const auto& [box, links] : {std::pair{"/nvlink", kNvlink}, std::pair{"/no-peers", kNoPeers}}) {
    for (const auto& [name, workload] : scaling_cases()) {
      const double on_one = time(workload, links, 1).ms;
      for (const int gpus : std::span(kGpuCounts).subspan(1)) {
        const std::string variant = gpus == TimingDriver::kDevices ? "" : "/" + std::to_string(gpus) + "-gpus";
        add_row(std::string(name).append(box).append(variant), time(workload, links, gpus), on_one);
      }
    }
    // The time for all the bytes to cross one link. In an all-to-all each GPU keeps one block.
    const double ideal_ms = kCollectiveBytes / std::max(links.to_peers, links.to_host) * 1e3;
    add_row(std::string("broadcast/256MiB") + box, time(broadcast_of(kCollectiveBytes), links, 8), ideal_ms);
    add_row(std::string("all-to-all/256MiB") + box, time(all_to_all_of(kCollectiveBytes), links, 8), ideal_ms * 7 / 8);
  }

  bool agrees = true;
  for (const auto& [name, workload] : measured_cases()) {
    const Outcome outcome = time(workload, kNvlink, 1);
    const double measured = measured_ms(measured_path, name);
    add_row("one-gpu/" + name, outcome, measured);
    if (std::abs(outcome.ms / measured - 1) <= kTolerance) continue;
    std::cerr << "zks_model: " << name << " takes " << outcome.ms << " ms, but " << measured << " were measured\n";
    agrees = false;
  }
  std::cout << table.str();
  if (!(std::ofstream(out_path) << table.str() << std::flush))
    fail(Status::kInvalidArgument, "cannot write ", out_path);
  return agrees;
}

}  // namespace
}  // namespace zks::model

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() == 3) return zks::model::project(arguments[0], arguments[1], arguments[2]) ? 0 : 1;
  if (arguments.size() != 2 || arguments[0] != "--record") {
    zks::fail(zks::Status::kInvalidArgument,
              "give OUT.tsv KERNEL_TIMES.tsv MEASURED.tsv, or --record KERNEL_TIMES.tsv");
  }
  zks::model::record(arguments[1]);
} catch (const std::exception& error) {
  std::cerr << "zks_model: " << error.what() << '\n';
  return 1;
}
