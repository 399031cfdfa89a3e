// What the model runs. Each function makes its inputs on a set, and returns the call to time.
#pragma once

#include <functional>

#include "runtime/memory/span.hpp"
#include "runtime/stream/stream_set.hpp"

namespace zks::model {

using Call = std::function<void()>;
// `noise` is ordinary host memory of kNoiseBytes, with BN254 elements other than zero.
using Workload = std::function<Call(const CudaStreams& set, const Span& noise)>;

inline constexpr size_t kNoiseBytes = size_t{2} << 30;

// Where the inputs of an MSM are. Unless they are on the host too, the bases are resident.
enum class Inputs : uint8_t { kDealtAsBases, kScalarsOnFirstGpu, kScalarsOnHost, kBothOnHost };

// These are over BN254.
Workload msm_of(uint32_t log_length, Inputs inputs);
// From cyclic coefficients to bit-reversed evaluations, and in natural order on the host.
Workload resident_ntt_of(uint32_t log_size);
Workload host_ntt_of(uint32_t log_size);

// A whole proof from a sharded assignment. To load quickly, its matrices have a term in only one row of sixteen.
Workload groth16_of(uint32_t log_size);

// The steps of a proof as large as one of Plonky3's Keccak AIR over KoalaBear. The trace is resident, and its columns
// are dealt to the GPUs in turn, a few dozen at a time.
Workload keccak_stark_of(uint32_t log_rows);

Workload upload_of(size_t bytes);
Workload download_of(size_t bytes);
Workload broadcast_of(size_t bytes);
// Of that many bytes on each GPU.
Workload all_to_all_of(size_t bytes);

}  // namespace zks::model
