// Replaces each value by its entry in a table, and collects the values that have none.
#include <zkstreams/views.cuh>

namespace {

struct Arguments {
  zks::SpanView<uint32_t> values;
  zks::SpanView<const uint32_t> table;
  zks::InlineArray<uint32_t, 4> ignored;
  zks::AppendView<uint32_t> missing;
};

__host__ __device__ void look_up_one(const Arguments& arguments, size_t index) {
  uint32_t& value = arguments.values[index];
  for (const uint32_t ignored : arguments.ignored) {
    if (value == ignored) return;
  }
  if (value < arguments.table.size()) {
    value = arguments.table[value];
  } else {
    arguments.missing.push_back(value);
  }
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
