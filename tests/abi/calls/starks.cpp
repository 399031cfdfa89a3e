// Random calls of hashes, trees, FRI and commitments. They are usually over BabyBear, of which the usual span has 256
// elements, or 64 of its extension.
#include "abi/calls/caller.hpp"

namespace zks::test {

zks_span Caller::on_host(size_t bytes) {
  return a_.below(16) != 0 ? zks_span{a_.host(), bytes, ZKS_MEMORY_HOST} : a_.span();
}

zks_merkle_scheme Caller::merkle_scheme() {
  const auto hash = a_.handle<zks_hash>(hashes_);
  return {hash, a_.below(8) != 0 ? hash : a_.handle<zks_hash>(hashes_), a_.below(8) != 0 ? 0 : a_.number()};
}

void Caller::hashes() {
  const auto hash = [&] { return a_.handle<zks_hash>(hashes_); };
  const auto length = [&](uint32_t usual) { return a_.below(16) != 0 ? usual : static_cast<uint32_t>(a_.number()); };
  const auto create = [&] {
    const zks_poseidon2_setup setup{.field = a_.below(8) != 0 ? zks_field{ZKS_FIELD_BABYBEAR} : a_.field(),
                                    .width = length(16),
                                    .rate = length(8),
                                    .digest_length = length(8),
                                    .initial = on_host(64),
                                    .internal = on_host(8),
                                    .terminal = on_host(64)};
    zks_hash made{};
    if (CALL(zks_poseidon2_create, a_.sized(setup), &made)) keep(hashes_, made.id);
  };
  const auto rows = [&] {
    const zks_poly_matrix matrix{.parts = parts(), .width = length(8), .major = a_.one_of(2)};
    const zks_hash_rows_request request{.digests = parts(),
                                        .columns = {&matrix, 1},
                                        .column_field = a_.below(8) != 0 ? zks_field{ZKS_FIELD_BABYBEAR} : a_.field()};
    CALL(zks_hash_rows, hash(), a_.sized(request));
  };
  const auto compress = [&] {
    const zks_span input = on_host(2 * kUsual);
    CALL(zks_hash_compress, hash(), parts(), zks_spans{&input, 1});
  };
  const auto grind = [&] {
    // Bits between these would be right, and slow.
    const auto bits = static_cast<uint32_t>(a_.below(8) != 0 ? a_.below(4) : 64 + a_.below(4));
    const zks_grind_request request{
        .state = on_host(64), .witness_index = length(0), .sample_index = length(7), .bits = bits};
    CALL(zks_hash_grind, a_.stream_list(), hash(), a_.sized(request), a_.pointer<uint64_t>());
  };
  any({create, create, create, rows, compress, grind, [&] { CALL(zks_hash_permute, hash(), parts()); },
       [&] { destroy("zks_hash_destroy", hashes_, zks_hash_destroy); }});
}

void Caller::merkle_trees() {
  const auto tree = [&] { return a_.handle<zks_merkle_tree>(trees_); };
  const auto create = [&] {
    const zks_merkle_setup setup{.scheme = merkle_scheme(),
                                 .matrices = columns(),
                                 .column_field = a_.below(8) != 0 ? zks_field{ZKS_FIELD_BABYBEAR} : a_.field()};
    zks_merkle_tree made{};
    if (CALL(zks_merkle_tree_create, a_.sized(setup), &made)) keep(trees_, made.id);
  };
  const auto open = [&] {
    const zks_merkle_opening request{
        .indexes = a_.list<size_t>(2, [&] { return a_.below(8) != 0 ? a_.below(256) : a_.number(); }),
        .index_count = 2,
        .rows = on_host(8),
        .siblings = on_host(2 * 8 * 32),
        .paths = a_.one_of(2)};
    CALL(zks_merkle_tree_open, tree(), a_.sized(request), a_.pointer<size_t>());
  };
  any({create, create, open, [&] { CALL(zks_merkle_tree_cap, tree(), on_host(32)); },
       [&] { CALL(zks_merkle_tree_shape, tree(), a_.sized<zks_merkle_shape>()); },
       [&] { destroy("zks_merkle_tree_destroy", trees_, zks_merkle_tree_destroy); }});
}

void Caller::fri() {
  const zks_field field = a_.below(8) != 0 ? zks_field{ZKS_FIELD_BABYBEAR_EXT4} : a_.field();
  const auto domain = [&](uint32_t log_size) {
    zks_ntt_plan plan{.struct_size = sizeof(plan)};
    require(zks_ntt_plan_init(ZKS_FIELD_BABYBEAR, a_.below(8) != 0 ? log_size : a_.below(9), &plan) == ZKS_OK,
            "no plan");
    plan.evaluation_order = ZKS_ORDER_BIT_REVERSED;
    return a_.sized(plan);
  };
  const auto reduce = [&] {
    const zks_poly_matrix matrix{.parts = parts(), .width = a_.below(8) != 0 ? 4 : a_.number(), .major = a_.one_of(2)};
    const size_t count = 1 + a_.below(2);
    const auto claim = [&] { return zks_fri_claim{{&matrix, 1}, on_host(32), on_host(128)}; };
    CALL(zks_fri_reduce, a_.sized(zks_fri_reduction{0, parts(), domain(6), a_.list<zks_fri_claim>(count, claim), count,
                                                    on_host(16), field}));
  };
  const auto fold = [&] {
    const zks_span input = on_host(2 * kUsual);
    const zks_spans addend = a_.below(2) == 0 ? parts() : zks_spans{};
    CALL(zks_fri_fold, a_.sized(zks_fri_folding{0, parts(), {&input, 1}, addend, domain(7), on_host(16), field}));
  };
  any({reduce, fold});
}

void Caller::commitments() {
  const auto commitment = [&] { return a_.handle<zks_commitment>(commitments_); };
  const auto log_factor = [&] { return static_cast<uint32_t>(a_.below(8) != 0 ? a_.below(3) : 40 + a_.below(100)); };
  const auto scheme = [&] { return zks_commitment_scheme{merkle_scheme(), log_factor(), a_.one_of(2)}; };
  const auto commit = [&] {
    const zks_span part = on_host(64);
    const zks_poly_matrix matrix{
        .parts = {&part, 1}, .width = a_.below(8) != 0 ? 2 : a_.number(), .major = a_.one_of(2)};
    const auto values = [&] { return zks_coset_values{zks_poly_columns{&matrix, 1}, {{a_.below(8)}}, a_.one_of(2)}; };
    const size_t count = 1 + a_.below(2);
    const zks_commit_request request{0, scheme(), a_.list<zks_coset_values>(count, values), count};
    zks_commitment made{};
    if (CALL(zks_commit, a_.stream_list(), a_.sized(request), &made)) keep(commitments_, made.id);
  };
  const auto commit_quotient = [&] {
    const zks_node next_row{.kind = ZKS_NODE_COLUMN, .index = 4, .rotation = 1};
    const uint32_t output = 0;
    const zks_graph graph{.struct_size = sizeof(graph),
                          .field = ZKS_FIELD_BABYBEAR_EXT4,
                          .nodes = &next_row,
                          .node_count = 1,
                          .outputs = &output,
                          .output_count = 1};
    zks_expression own{};
    uint32_t degree = 0;
    require(zks_expression_create(&graph, &own, &degree) == ZKS_OK, "no expression");
    const zks_span period = on_host(8);
    const zks_quotient_request request{.scheme = scheme(),
                                       .expression = a_.below(4) != 0 ? own : a_.handle<zks_expression>(expressions_),
                                       .traces = a_.list<zks_commitment>(1, commitment),
                                       .trace_count = 1,
                                       .periodic = {&period, 1},
                                       .public_values = on_host(8),
                                       .log_chunks = log_factor()};
    zks_commitment made{};
    if (CALL(zks_commit_quotient, a_.stream_list(), a_.sized(request), &made)) keep(commitments_, made.id);
    require(zks_expression_destroy(own) == ZKS_OK, "an expression was lost");
  };
  const auto tree = [&] {
    zks_merkle_tree made{};
    if (CALL(zks_commitment_tree, commitment(), &made)) keep(trees_, made.id);
  };
  any({commit, commit, commit_quotient, commit_quotient, tree,
       [&] { CALL(zks_commitment_extension, commitment(), a_.below(2), a_.pointer<zks_poly_matrix>()); },
       [&] { destroy("zks_commitment_destroy", commitments_, zks_commitment_destroy); }});
}

}  // namespace zks::test
