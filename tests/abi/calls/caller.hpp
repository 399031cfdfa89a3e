// Makes random calls of the C ABI. Each file of this folder has those of a few topics.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "abi/arguments.hpp"
#include "abi/random_calls.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALL(function, ...) judge(#function, function(__VA_ARGS__))

namespace zks::test {

void require(bool holds, const std::string& what);

class Caller {
 public:
  Caller(const Target& target, std::span<const uint8_t> choices, Tally& tally);

  void run();

 private:
  using Ids = std::vector<uint64_t>;

  static constexpr size_t kUsual = Arguments::kUsualBytes;
  static constexpr size_t kLargest = Arguments::kLargestBytes;

  bool judge(const char* name, zks_status status);
  void keep(Ids& live, uint64_t id, zks_span memory = {});
  void keep_streams(const zks_stream* made, size_t count);
  void clean_up();
  size_t bytes_held();
  void check_a_known_answer();

  template <class Handle>
  void destroy(const char* name, Ids& live, zks_status (*function)(Handle)) {
    const auto handle = a_.handle<Handle>(live);
    if (!judge(name, function(handle))) return;
    std::erase(live, handle.id);
    std::erase_if(a_.memory, [&](const auto& entry) { return entry.first == handle.id; });
    a_.stale.push_back(handle.id);
  }

  template <class Handle>
  static void destroy_all(const Ids& live, zks_status (*function)(Handle)) {
    for (const uint64_t id : live) require(function(Handle{id}) == ZKS_OK, "a live handle was refused");
  }

  // Makes one of the calls.
  void any(std::initializer_list<std::function<void()>> calls) { calls.begin()[a_.below(calls.size())](); }

  size_t some_bytes() { return a_.below(4) != 0 ? kLargest : a_.number(); }

  // Memory for the library to pin or adopt, which it may have already.
  void* lent_memory() { return lent_[a_.below(std::size(lent_))]; }

  // runtime.cpp
  void streams();
  void events();
  void buffers();
  void memory();
  void rehearsals();
  void segments();
  void collectives();
  void own_work();

  // operations.cpp
  void numbers();
  void vectors();
  const zks_ntt_plan* plan();
  void transforms();
  const zks_msm_request* request();
  void msms();

  // polynomials.cpp
  zks_poly_columns columns();
  zks_spans parts();
  void polynomials();
  const zks_graph* graph();
  void expressions();

  // sharded.cpp
  zks_sharded sharded();
  const size_t* temporary_runs(size_t run);
  const zks_matrix* matrix();
  const zks_sharded_request* sharded_request();
  void sharded_data();
  void with_callback(const std::function<bool(zks_callback, void*)>& request);
  void services();

  // protocols.cpp
  void small_msms();
  void kzg();
  void sparse_matrices();
  void groth16();

  // starks.cpp
  zks_span on_host(size_t bytes);
  zks_merkle_scheme merkle_scheme();
  void hashes();
  void merkle_trees();
  void fri();
  void commitments();

  Target target_;
  Arguments a_;
  Tally& tally_;
  zks_stream kept_[2] = {};
  size_t baseline_;
  size_t runs_[2] = {};
  Ids events_;
  Ids buffers_;
  Ids segments_;
  Ids expressions_;
  Ids lists_;
  Ids append_vectors_;
  Ids bases_;
  Ids pending_;
  Ids multiples_;
  Ids kzg_keys_;
  Ids sparse_;
  Ids groth16_keys_;
  Ids hashes_;
  Ids trees_;
  Ids commitments_;
  Ids rehearsals_;
  alignas(kLargest) uint8_t lent_[4][kLargest] = {};
};

}  // namespace zks::test
