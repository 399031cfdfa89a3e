// KZG on blobs.
#include "arguments.hpp"
#include "protocols/kzg/cells.hpp"
#include "protocols/kzg/openings.hpp"

using namespace zks;
using namespace zks::ffi;

using KeyHandles = Handles<zks_kzg_key, KzgKey>;

zks_status zks_kzg_key_create(zks_streams streams, const zks_kzg_setup* setup, zks_kzg_key* key) {
  return call([&] {
    zks_kzg_key& handle = required(key, "key");
    const zks_kzg_setup given = read_struct(setup, "setup");
    const KzgSetup converted{.group = GroupId{given.group},
                             .basis = choice<KzgBasis::kMonomial>(given.basis, "basis"),
                             .points = span_of(given.points, "points"),
                             .cell_length = given.cell_length,
                             .table_bytes = given.table_bytes};
    handle = KeyHandles::add(std::make_shared<KzgKey>(streams_of(streams), converted));
  });
}

zks_status zks_kzg_key_destroy(zks_kzg_key key) {
  return call([&] { KeyHandles::remove(key, "key"); });
}

zks_status zks_kzg_commit(zks_streams streams, const zks_kzg_commit_request* request) {
  return call([&] {
    const zks_kzg_commit_request given = read_struct(request, "request");
    commit_to_blobs(streams_of(streams), *KeyHandles::get(given.key, "key"), span_of(given.commitments, "commitments"),
                    span_of(given.blobs, "blobs"));
  });
}

zks_status zks_kzg_open(zks_streams streams, const zks_kzg_open_request* request) {
  return call([&] {
    const zks_kzg_open_request given = read_struct(request, "request");
    open_blobs(streams_of(streams), *KeyHandles::get(given.key, "key"),
               {.proofs = span_of(given.proofs, "proofs"),
                .values = span_of(given.values, "values"),
                .blobs = span_of(given.blobs, "blobs"),
                .points = span_of(given.points, "points")});
  });
}

zks_status zks_kzg_cells(zks_streams streams, const zks_kzg_cells_request* request) {
  return call([&] {
    const zks_kzg_cells_request given = read_struct(request, "request");
    compute_cells(streams_of(streams), *KeyHandles::get(given.key, "key"),
                  {span_of(given.cells, "cells"), span_of(given.proofs, "proofs")}, span_of(given.blobs, "blobs"));
  });
}

zks_status zks_kzg_recover(zks_streams streams, const zks_kzg_recover_request* request) {
  return call([&] {
    const zks_kzg_recover_request given = read_struct(request, "request");
    recover_cells(streams_of(streams), *KeyHandles::get(given.key, "key"),
                  {span_of(given.cells, "cells"), span_of(given.proofs, "proofs")},
                  span_of(given.known_cells, "known_cells"), array(given.indexes, given.index_count, "indexes"),
                  array(given.counts, given.blob_count, "counts"));
  });
}
