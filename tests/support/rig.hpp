// What the tests share: a platform of each kind, untyped host data, and the oracle.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "distribute/collective.hpp"
#include "launch/op.hpp"
#include "math/integer.hpp"
#include "ops/numbers/group_table.hpp"
#include "oracle.h"
#include "runtime/platform.hpp"
#include "runtime/transfer/staging.hpp"
#include "support/strict_driver.hpp"

namespace zks::test {

using Data = std::vector<uint8_t>;

inline constexpr FieldId kBn254{1};
inline constexpr FieldId kGoldilocks{4};
inline constexpr FieldId kBabyBear{5};
inline constexpr GroupId kBn254G1{101};
inline constexpr GroupId kBn254G2{102};
inline constexpr GroupId kBls12381G1{103};

// The ids of the catalog's entries that this build has, and that pass the filter. Sanitizer builds leave some out.
template <class Entry, class Filter>
auto built(std::span<const Entry> entries, Filter passes) {
  std::vector<decltype(Entry::id)> ids;
  for (const Entry& entry : entries) {
    if (entry.is_built && std::invoke(passes, entry)) ids.push_back(entry.id);
  }
  return ids;
}

inline const std::vector<FieldId> kAllFields = built(field_entries(), &FieldEntry::is_built);
inline const std::vector<FieldId> kTransformFields = built(field_entries(), &FieldEntry::has_transform);
inline const std::vector<GroupId> kAllGroups = built(group_entries(), &GroupEntry::is_built);

// A private platform on a strict driver, which checks for leaks when it goes.
class Strict {
 public:
  explicit Strict(StrictOptions options = {});

  StrictDriver& driver() { return static_cast<StrictDriver&>(platform_.driver()); }
  Platform& platform() { return platform_; }
  CudaStreams streams(std::vector<int> ordinals) { return create_streams(platform_, ordinals); }
  // The same with every pair's peer access tested already, so that the graph has only the work that follows.
  CudaStreams tested_streams(std::vector<int> ordinals);

 private:
  Platform platform_;
};

// The GPUs as cards of three multiprocessors, on which small inputs get the plans and kernels of large ones. Even if
// asked for, the kernels for Hopper run only where they would anyway.
Platform& small_gpus(KernelSet kernels);

// The parameter is "cpu", "gpu", "gpu_small" or "gpu_small_portable" for those, "strict", "strict_no_peers", or
// "strict_islands" for two islands of four peers.
class OnBackend : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;

  // Distinct devices where there are enough, and the devices in turn where not.
  CudaStreams streams(size_t count);
  Stream& stream() { return *stream_; }
  bool on_gpu() const { return platform_->driver().backend() == Backend::kCuda; }

 private:
  std::unique_ptr<Strict> strict_;
  Platform* platform_ = nullptr;
  std::shared_ptr<Stream> stream_;
};

#define ZKS_SUITE_ON(suite, ...)                                    \
  class suite : public OnBackend {};                                \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(__VA_ARGS__), \
                           [](const auto& backend) { return std::string(backend.param); })
// For work on one device, for work across devices, for each set of kernels, and for each kind of links.
#define ZKS_LOCAL_SUITE(suite) ZKS_SUITE_ON(suite, "cpu", "gpu", "strict")
#define ZKS_SHARDED_SUITE(suite) ZKS_SUITE_ON(suite, "cpu", "gpu", "strict", "strict_no_peers")
#define ZKS_KERNEL_SET_SUITE(suite) ZKS_SUITE_ON(suite, "gpu_small", "gpu_small_portable")
#define ZKS_TOPOLOGY_SUITE(suite) ZKS_SUITE_ON(suite, "cpu", "gpu", "strict", "strict_no_peers", "strict_islands")

// Whether the call throws that status with a message that has all the parts.
testing::AssertionResult fails(const std::function<void()>& call, Status status, std::vector<std::string> parts = {});

// Calls task(i) on a thread each, however few cores there are, and rethrows a failure.
void on_threads(size_t count, const std::function<void(size_t)>& task);

// Prints the first difference only.
testing::AssertionResult same(const Data& got, const Data& expected);

inline Span host(const Data& data) { return Span::pageable(data.data(), data.size()); }
template <class T>
T* items_of(const Span& span) {
  return reinterpret_cast<T*>(span.address());
}
Span upload(Stream& stream, const Data& data);
Data download(const Span& span);
// Consecutive shards, end to end, and a vector in any layout.
Data gathered(Shards shards);
Data gathered(const ShardedVector& vector);
Data part(const Data& data, size_t offset, size_t bytes);
Data joined(const std::vector<Data>& parts);
Data random_bytes(uint64_t seed, size_t bytes);
// Uninitialised shards for the items, one on each stream.
std::vector<Span> even_shards(StreamSet streams, size_t items, size_t item_bytes);
// The same for items that are dealt in these runs.
ShardedVector dealt(StreamSet streams, size_t items, std::vector<size_t> runs, size_t item_bytes);
Data bit_reversed(const Data& data, size_t item_bytes);

Data random_elements(FieldId field, uint64_t seed, size_t count);
Element element_at(FieldId field, const Data& data, size_t index);
Data bytes_of(FieldId field, const Element& element);
Data reference_map(FieldId field, OracleOp op, Data a, Data b);
Data reference_ntt(FieldId field, Data coefficients, Element shift);
U256 order_of(GroupId group);
Data generator_of(GroupId group);
Data random_points(GroupId group, uint64_t seed, size_t count);
Data reference_multiples(GroupId group, Data scalars);
Data reference_msm(GroupId group, Data points, Data scalars);

}  // namespace zks::test
