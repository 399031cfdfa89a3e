// Squares each value's entry in a table as an element of BabyBear, and collects the values that have none.
#include <zkstreams/math/field/babybear.hpp>
#include <zkstreams/views.cuh>

namespace {

struct Arguments {
  zks::SpanView<zks::BabyBear> squares;
  zks::SpanView<const uint32_t> values;
  zks::SpanView<const uint32_t> table;
  zks::InlineArray<uint32_t, 4> ignored;
  zks::AppendView<uint32_t> missing;
};

__host__ __device__ uint32_t entry_for(const Arguments& arguments, uint32_t value) {
  for (const uint32_t ignored : arguments.ignored) {
    if (value == ignored) return value;
  }
  if (value < arguments.table.size()) return arguments.table[value];
  arguments.missing.push_back(value);
  return value;
}

__host__ __device__ void look_up_one(const Arguments& arguments, size_t index) {
  arguments.squares[index] = zks::BabyBear::from_plain(entry_for(arguments, arguments.values[index])).square();
}

__global__ void look_up_all(Arguments arguments) {
  const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < arguments.values.size()) look_up_one(arguments, index);
}

}  // namespace

// A null stream means the CPU backend, where the work is done here and now.
extern "C" int look_up(cudaStream_t stream, const void* packed) {
  const Arguments& arguments = *static_cast<const Arguments*>(packed);
  if (stream == nullptr) {
    for (size_t index = 0; index < arguments.values.size(); ++index) look_up_one(arguments, index);
    return 0;
  }
  look_up_all<<<arguments.values.size() / 256 + 1, 256, 0, stream>>>(arguments);
  return cudaGetLastError();
}
