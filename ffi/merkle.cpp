// Hashes and Merkle trees.
#include "column_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

zks_status zks_poseidon2_create(const zks_poseidon2_setup* setup, zks_hash* hash) {
  return call([&] {
    zks_hash& handle = required(hash, "hash");
    const zks_poseidon2_setup given = read_struct(setup, "setup");
    handle = HashHandles::add(std::make_shared<hash::Hash>(
        hash::Hash::poseidon2(FieldId{given.field}, {given.width, given.rate, given.digest_length},
                              {span_of(given.initial, "initial"), span_of(given.internal, "internal"),
                               span_of(given.terminal, "terminal")})));
  });
}

zks_status zks_hash_destroy(zks_hash hash) {
  return call([&] { HashHandles::remove(hash, "hash"); });
}

zks_status zks_hash_permute(zks_hash hash, zks_spans states) {
  return call([&] { hash::permute(*HashHandles::get(hash, "hash"), spans_of(states, "states")); });
}

zks_status zks_hash_rows(zks_hash hash, const zks_hash_rows_request* request) {
  return call([&] {
    const zks_hash_rows_request given = read_struct(request, "request");
    hash::hash_rows(*HashHandles::get(hash, "hash"), spans_of(given.digests, "digests"), FieldId{given.column_field},
                    matrices_of(given.columns, "columns"));
  });
}

zks_status zks_hash_compress(zks_hash hash, zks_spans output, zks_spans input) {
  return call(
      [&] { hash::compress(*HashHandles::get(hash, "hash"), spans_of(output, "output"), spans_of(input, "input")); });
}

zks_status zks_hash_grind(zks_streams streams, zks_hash hash, const zks_grind_request* request, uint64_t* witness) {
  return call([&] {
    uint64_t& smallest = required(witness, "witness");
    const zks_grind_request given = read_struct(request, "request");
    smallest = hash::grind(streams_of(streams), *HashHandles::get(hash, "hash"),
                           {span_of(given.state, "state"), given.witness_index, given.sample_index, given.bits});
  });
}

zks_status zks_merkle_tree_create(const zks_merkle_setup* setup, zks_merkle_tree* tree) {
  return call([&] {
    zks_merkle_tree& handle = required(tree, "tree");
    const zks_merkle_setup given = read_struct(setup, "setup");
    handle = TreeHandles::add(std::make_shared<merkle::Tree>(scheme_of(given.scheme), FieldId{given.column_field},
                                                             matrices_of(given.matrices, "matrices")));
  });
}

zks_status zks_merkle_tree_destroy(zks_merkle_tree tree) {
  return call([&] { TreeHandles::remove(tree, "tree"); });
}

zks_status zks_merkle_tree_shape(zks_merkle_tree tree, zks_merkle_shape* shape) {
  return call([&] {
    const auto found = TreeHandles::get(tree, "tree");
    write_struct(shape, "shape",
                 {.height = found->height(),
                  .width = found->width(),
                  .path_length = found->path_length(),
                  .cap_length = found->cap_length()});
  });
}

zks_status zks_merkle_tree_cap(zks_merkle_tree tree, zks_span cap) {
  return call([&] { TreeHandles::get(tree, "tree")->copy_cap(span_of(cap, "cap")); });
}

zks_status zks_merkle_tree_open(zks_merkle_tree tree, const zks_merkle_opening* request, size_t* sibling_count) {
  return call([&] {
    size_t& count = required(sibling_count, "sibling_count");
    const zks_merkle_opening given = read_struct(request, "request");
    count = TreeHandles::get(tree, "tree")
                ->open(array(given.indexes, given.index_count, "indexes"), span_of(given.rows, "rows"),
                       span_of(given.siblings, "siblings"), choice<merkle::Paths::kPruned>(given.paths, "paths"));
  });
}
