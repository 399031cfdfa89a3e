// Sparse matrices.
#include "ops/sparse/sparse_matrix.hpp"
#include "sharded_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

using SparseHandles = Handles<zks_sparse, SparseMatrix>;

zks_status zks_sparse_create(zks_streams streams, const zks_sparse_setup* setup, zks_sparse* matrix) {
  return call([&] {
    zks_sparse& handle = required(matrix, "matrix");
    const zks_sparse_setup given = read_struct(setup, "setup");
    const Terms terms{span_of(given.terms, "terms"), choice<CoefficientForm::kMontgomeryTwice>(given.form, "form")};
    const SparseShape shape{FieldId{given.field}, given.rows, given.columns};
    handle = SparseHandles::add(std::make_shared<SparseMatrix>(streams_of(streams), shape, terms));
  });
}

zks_status zks_sparse_destroy(zks_sparse matrix) {
  return call([&] { SparseHandles::remove(matrix, "matrix"); });
}

zks_status zks_sparse_multiply(zks_sparse matrix, const zks_sparse_request* request) {
  return call([&] {
    const zks_sparse_request given = read_struct(request, "request");
    SparseHandles::get(matrix, "matrix")
        ->multiply(sharded_of(given.product, "product"), sharded_of(given.vector, "vector"));
  });
}
