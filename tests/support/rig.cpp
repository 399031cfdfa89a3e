#include "support/rig.hpp"

#include <future>

#include "support/forwarding_driver.hpp"

namespace zks::test {
namespace {

OracleArray array_of(Data& data, size_t item_bytes) { return {data.data(), data.size() / item_bytes}; }

// Plonky3 may leave a Goldilocks element above p, and results are compared as bytes.
Data canonical(FieldId field, Data data) {
  for (size_t i = 0; entry_of(field).base == kGoldilocks && i < data.size(); i += 8)
    store(&data[i], load<uint64_t>(&data[i]) % 0xffffffff00000001);
  return data;
}

class SmallGpuDriver final : public ForwardingDriver {
 public:
  explicit SmallGpuDriver(KernelSet kernels) : kernels_(kernels) {}

  DeviceProperties properties(int device) override {
    DeviceProperties posed = ForwardingDriver::properties(device);
    posed.multiprocessors = 3;
    if (kernels_ == KernelSet::kPortable) posed.kernels = kernels_;
    return posed;
  }

 private:
  KernelSet kernels_;
};

}  // namespace

Platform& small_gpus(KernelSet kernels) {
  // Never destroyed, like those of Platform::of.
  static auto* const kPortable = new Platform(std::make_unique<SmallGpuDriver>(KernelSet::kPortable));
  static auto* const kHopper = new Platform(std::make_unique<SmallGpuDriver>(KernelSet::kHopper));
  return kernels == KernelSet::kPortable ? *kPortable : *kHopper;
}

Strict::Strict(StrictOptions options) : platform_(std::make_unique<StrictDriver>(std::move(options))) {}

CudaStreams Strict::tested_streams(std::vector<int> ordinals) {
  for (const int device : ordinals) {
    for (const int peer : ordinals) platform_.device(device).reaches(platform_.device(peer));
  }
  return streams(std::move(ordinals));
}

void OnBackend::SetUp() {
  const std::string name = GetParam();
  if (name.starts_with("gpu") && visible_gpu_count() == 0) GTEST_SKIP() << "needs a GPU";
  if (name.starts_with("strict")) {
    strict_ = std::make_unique<Strict>(
        StrictOptions{.peers = name != "strict_no_peers", .island = name == "strict_islands" ? 4 : INT_MAX});
    platform_ = &strict_->platform();
  } else if (name.starts_with("gpu_small")) {
    platform_ = &small_gpus(name.ends_with("portable") ? KernelSet::kPortable : KernelSet::kHopper);
  } else {
    platform_ = &Platform::of(name == "gpu" ? Backend::kCuda : Backend::kCpu);
  }
  stream_ = streams(1)[0];
}

CudaStreams OnBackend::streams(size_t count) {
  std::vector<int> ordinals(count);
  for (size_t i = 0; i < count; ++i) ordinals[i] = static_cast<int>(i) % platform_->driver().device_count();
  return create_streams(*platform_, ordinals);
}

testing::AssertionResult fails(const std::function<void()>& call, Status status, std::vector<std::string> parts) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    std::erase_if(parts, [&](const std::string& part) { return message.find(part) != std::string::npos; });
    if (error.status() == status && parts.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it failed with status " << static_cast<int>(error.status()) << ": "
                                       << message;
  }
  return testing::AssertionFailure() << "it succeeded";
}

void on_threads(size_t count, const std::function<void(size_t)>& task) {
  std::vector<std::future<void>> threads;
  for (size_t i = 0; i < count; ++i) threads.push_back(std::async(std::launch::async, task, i));
  for (std::future<void>& thread : threads) thread.get();
}

testing::AssertionResult same(const Data& got, const Data& expected) {
  if (got == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << got.size() << " and " << expected.size() << " bytes differ from byte "
                                     << std::ranges::mismatch(got, expected).in1 - got.begin();
}

Span upload(Stream& stream, const Data& data) {
  Span span = Span::allocate(stream, data.size());
  copy(stream, span, host(data));
  return span;
}

Data download(const Span& span) {
  Data data(span.size());
  if (!span.empty()) copy(span.allocation()->home(), host(data), span);
  return data;
}

Data gathered(Shards shards) {
  Data data(total_bytes(shards));
  gather(shards, {}, host(data));
  return data;
}

Data gathered(const ShardedVector& vector) {
  Data data(vector.bytes());
  redistribute({{host(data)}}, vector);
  return data;
}

Data part(const Data& data, size_t offset, size_t bytes) {
  return {data.data() + offset, data.data() + offset + bytes};
}

Data joined(const std::vector<Data>& parts) {
  Data whole;
  for (const Data& data : parts) whole.insert(whole.end(), data.begin(), data.end());
  return whole;
}

Data random_bytes(uint64_t seed, size_t bytes) {
  std::mt19937_64 random(seed);
  Data data(round_up(bytes, 8));
  for (size_t i = 0; i < data.size(); i += 8) store(&data[i], random());
  data.resize(bytes);
  return data;
}

std::vector<Span> even_shards(StreamSet streams, size_t items, size_t item_bytes) {
  std::vector<Span> shards;
  for (const auto& stream : streams) {
    shards.push_back(Span::allocate(*stream, even_shard(items, streams.size(), shards.size()).size * item_bytes));
  }
  return shards;
}

ShardedVector dealt(StreamSet streams, size_t items, std::vector<size_t> runs, size_t item_bytes) {
  ShardedVector vector{.runs = std::move(runs)};
  for (size_t& run : vector.runs) run *= item_bytes;
  for (const auto& stream : streams)
    vector.shards.push_back(
        Span::allocate(*stream, vector.stripes(vector.shards.size()).count_before(items * item_bytes)));
  return vector;
}

// Evens before odds, again and again: a method that the library does not use.
Data bit_reversed(const Data& data, size_t item_bytes) {
  std::vector<size_t> order{0};
  while (order.size() < data.size() / item_bytes) {
    const size_t half = order.size();
    for (size_t i = 0; i < half; ++i) order.push_back((order[i] *= 2) + 1);
  }
  Data reversed(data.size());
  for (size_t i = 0; i < order.size(); ++i)
    std::memcpy(&reversed[i * item_bytes], &data[order[i] * item_bytes], item_bytes);
  return reversed;
}

Data random_elements(FieldId field, uint64_t seed, size_t count) {
  Data data(count * element_bytes(field));
  oracle_random(static_cast<uint32_t>(field), seed, array_of(data, element_bytes(field)));
  return canonical(field, data);
}

Element element_at(FieldId field, const Data& data, size_t index) {
  Element element;
  std::memcpy(element.limbs, &data[index * element_bytes(field)], element_bytes(field));
  return element;
}

Data bytes_of(FieldId field, const Element& element) {
  Data data(element_bytes(field));
  std::memcpy(data.data(), element.limbs, data.size());
  return data;
}

Data reference_map(FieldId field, OracleOp op, Data a, Data b) {
  oracle_map(static_cast<uint32_t>(field), op, array_of(a, element_bytes(field)), array_of(b, element_bytes(field)));
  return canonical(field, a);
}

Data reference_ntt(FieldId field, Data coefficients, Element shift) {
  oracle_ntt(static_cast<uint32_t>(field), array_of(coefficients, element_bytes(field)), {&shift, 1});
  return canonical(field, coefficients);
}

// The negative of the stored integer 1 is stored as the order less one.
U256 order_of(GroupId group) {
  const FieldId field = entry_of(group).scalars;
  const Data zero(sizeof(U256));
  const Data unit = bytes_of(field, Element{{1}});
  const Data minus_unit = reference_map(field, OracleOp::OracleSub, zero, unit);
  return wrapping_add(load<U256>(minus_unit.data()), U256::from_u64(1));
}

Data generator_of(GroupId group) {
  Data point(point_bytes(group));
  table_for<GroupTable>(group).generator(point.data());
  return point;
}

Data random_points(GroupId group, uint64_t seed, size_t count) {
  return reference_multiples(group, random_bytes(seed, 32 * count));
}

Data reference_multiples(GroupId group, Data scalars) {
  Data points(scalars.size() / 32 * point_bytes(group));
  oracle_multiples(static_cast<uint32_t>(group), array_of(scalars, 32), array_of(points, point_bytes(group)));
  return points;
}

Data reference_msm(GroupId group, Data points, Data scalars) {
  Data sum(point_bytes(group));
  oracle_msm(static_cast<uint32_t>(group), array_of(points, sum.size()), array_of(scalars, 32),
             array_of(sum, sum.size()));
  return sum;
}

}  // namespace zks::test
