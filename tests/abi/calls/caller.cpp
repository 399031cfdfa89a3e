#include "abi/calls/caller.hpp"

#include <stdexcept>

namespace zks::test {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what + "; the last error was: " + zks_last_error());
}

Caller::Caller(const Target& target, std::span<const uint8_t> choices, Tally& tally)
    : target_(target), a_(choices), tally_(tally) {
  require(zks_streams_create(target.backend, target.ordinals, 2, kept_) == ZKS_OK, "no streams");
  baseline_ = bytes_held();
}

void Caller::run() {
  constexpr void (Caller::* kTopics[])() = {&Caller::streams,         &Caller::buffers,    &Caller::events,
                                            &Caller::memory,          &Caller::segments,   &Caller::collectives,
                                            &Caller::own_work,        &Caller::numbers,    &Caller::vectors,
                                            &Caller::transforms,      &Caller::msms,       &Caller::rehearsals,
                                            &Caller::sharded_data,    &Caller::services,   &Caller::polynomials,
                                            &Caller::expressions,     &Caller::small_msms, &Caller::kzg,
                                            &Caller::sparse_matrices, &Caller::groth16,    &Caller::hashes,
                                            &Caller::merkle_trees,    &Caller::fri,        &Caller::commitments};
  while (a_.has_more()) (this->*kTopics[a_.streams.empty() ? 0 : a_.below(std::size(kTopics))])();
  clean_up();
  require(bytes_held() == baseline_, "memory leaked");
  check_a_known_answer();
  for (const zks_stream stream : kept_) require(zks_stream_destroy(stream) == ZKS_OK, "a stream was lost");
}

bool Caller::judge(const char* name, zks_status status) {
  const bool sabotaged = a_.take_sabotage();
  ++(status == ZKS_OK ? tally_[name].accepted : tally_[name].refused);
  if (status == ZKS_OK) {
    require(!sabotaged, std::string(name) + " accepted an invalid argument");
    return true;
  }
  require(status < ZKS_DEVICE_FAILURE || status == ZKS_INVALID_ELEMENT, std::string(name) + " broke");
  require(std::strlen(zks_last_error()) > 0, std::string(name) + " gave no message");
  return false;
}

void Caller::keep(Ids& live, uint64_t id, zks_span memory) {
  live.push_back(id);
  a_.issued.push_back(id);
  if (memory.bytes != 0) a_.memory.emplace_back(id, memory);
}

void Caller::keep_streams(const zks_stream* made, size_t count) {
  for (size_t i = 0; i < count; ++i) keep(a_.streams, made[i].id);
}

void Caller::clean_up() {
  size_t peak = 0;
  zks_dry_run_end({kept_, 1}, &peak);
  require(zks_set_wiping(ZKS_WIPING_OFF) == ZKS_OK, "wiping stayed on");
  require(zks_set_peer_use(ZKS_PEERS_DEFAULT) == ZKS_OK, "peers stayed off");
  destroy_all(rehearsals_, zks_rehearsal_destroy);
  destroy_all(a_.streams, zks_stream_destroy);
  destroy_all(events_, zks_event_destroy);
  destroy_all(buffers_, zks_buffer_destroy);
  destroy_all(segments_, zks_segment_destroy);
  destroy_all(expressions_, zks_expression_destroy);
  destroy_all(lists_, zks_index_list_destroy);
  destroy_all(append_vectors_, zks_append_vector_destroy);
  destroy_all(bases_, zks_bases_destroy);
  destroy_all(pending_, zks_pending_destroy);
  destroy_all(multiples_, zks_multiples_destroy);
  destroy_all(kzg_keys_, zks_kzg_key_destroy);
  destroy_all(hashes_, zks_hash_destroy);
  destroy_all(trees_, zks_merkle_tree_destroy);
  destroy_all(commitments_, zks_commitment_destroy);
  destroy_all(sparse_, zks_sparse_destroy);
  destroy_all(groth16_keys_, zks_groth16_key_destroy);
  for (const zks_stream stream : kept_) require(zks_memory_set_limit(stream, SIZE_MAX) == ZKS_OK, "the limit stayed");
}

size_t Caller::bytes_held() {
  size_t bytes = 0;
  for (const zks_stream stream : kept_) {
    zks_memory_usage usage{.struct_size = sizeof(usage)};
    require(zks_memory_trim(stream) == ZKS_OK && zks_memory_describe(stream, &usage) == ZKS_OK, "no usage");
    bytes += usage.used;
  }
  return bytes;
}

// 3 + x at 1 and -1.
void Caller::check_a_known_answer() {
  zks_element values[2];
  zks_element expected[2];
  zks_ntt_plan plan{.struct_size = sizeof(plan)};
  const zks_span span{values, sizeof(values), ZKS_MEMORY_HOST};
  const zks_status status =
      zks_element_from_u64(ZKS_FIELD_BN254, 3, values) | zks_element_from_u64(ZKS_FIELD_BN254, 1, values + 1) |
      zks_element_from_u64(ZKS_FIELD_BN254, 4, expected) | zks_element_from_u64(ZKS_FIELD_BN254, 2, expected + 1) |
      zks_ntt_plan_init(ZKS_FIELD_BN254, 1, &plan);
  require(status == ZKS_OK && zks_ntt({kept_, 2}, &plan, ZKS_DIRECTION_FORWARD, span, span) == ZKS_OK &&
              std::memcmp(values, expected, sizeof(values)) == 0,
          "the library no longer works");
}

void make_random_calls(const Target& target, std::span<const uint8_t> choices, Tally& tally) {
  Caller(target, choices, tally).run();
}

}  // namespace zks::test
