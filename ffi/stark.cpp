// FRI and the commitments of a STARK.
#include <deque>

#include "column_arguments.hpp"
#include "ops/fri/fri.hpp"
#include "protocols/stark/quotient.hpp"

using namespace zks;
using namespace zks::ffi;

namespace {

// With its extensions registered, so that the caller can name them in other calls.
struct ExposedCommitment {
  explicit ExposedCommitment(stark::Commitment made) : commitment(std::move(made)) {
    for (const poly::Matrix& extension : commitment.extensions) {
      parts.emplace_back();
      for (const Span& part : extension.parts) {
        buffers.emplace_back(part.shared_allocation());
        parts.back().push_back(to_abi(part));
      }
    }
  }

  stark::Commitment commitment;
  std::deque<Buffer> buffers;
  std::vector<std::vector<zks_span>> parts;
};

using CommitmentHandles = Handles<zks_commitment, const ExposedCommitment>;

stark::Scheme commitment_scheme_of(const zks_commitment_scheme& scheme) {
  return {scheme_of(scheme.merkle), scheme.log_blowup, choice<stark::Spread::kOverAll>(scheme.spread, "spread")};
}

// The same plan tells zks_poly_evaluate the order of the same values, so ignoring it would give a wrong result in
// silence.
Domain bit_reversed_domain(const zks_ntt_plan* domain) {
  const zks_ntt_plan plan = read_struct(domain, "domain");
  if (choice<Order::kBitReversed>(plan.evaluation_order, "the domain's evaluation order") != Order::kBitReversed) {
    fail(Status::kUnsupported,
         "FRI's steps take values in bit-reversed order, but the domain's evaluation order is natural");
  }
  return planned_domain(plan);
}

}  // namespace

zks_status zks_fri_reduce(const zks_fri_reduction* request) {
  return call([&] {
    const zks_fri_reduction given = read_struct(request, "request");
    std::deque<std::vector<poly::Matrix>> columns;
    std::vector<fri::Claim> claims;
    for (const zks_fri_claim& claim : array(given.claims, given.claim_count, "claims")) {
      claims.push_back({columns.emplace_back(matrices_of(claim.columns, "columns")), span_of(claim.points, "points"),
                        span_of(claim.values, "values")});
    }
    fri::reduce_openings({.field = FieldId{given.field},
                          .output = spans_of(given.output, "output"),
                          .domain = bit_reversed_domain(given.domain),
                          .claims = claims,
                          .alpha = span_of(given.alpha, "alpha")});
  });
}

zks_status zks_fri_fold(const zks_fri_folding* request) {
  return call([&] {
    const zks_fri_folding given = read_struct(request, "request");
    fri::fold({.field = FieldId{given.field},
               .output = spans_of(given.output, "output"),
               .input = spans_of(given.input, "input"),
               .domain = bit_reversed_domain(given.domain),
               .beta = span_of(given.beta, "beta"),
               .addend = spans_of(given.addend, "addend")});
  });
}

zks_status zks_commit(zks_streams streams, const zks_commit_request* request, zks_commitment* commitment) {
  return call([&] {
    zks_commitment& handle = required(commitment, "commitment");
    const zks_commit_request given = read_struct(request, "request");
    std::vector<stark::Values> matrices;
    for (const zks_coset_values& values : array(given.matrices, given.matrix_count, "matrices")) {
      if (values.reserved != 0) fail(Status::kUnsupported, "a matrix sets its reserved member");
      matrices.push_back({matrices_of(values.columns, "matrices"), Element::of(values.shift),
                          choice<Order::kBitReversed>(values.order, "a matrix's order")});
    }
    handle = CommitmentHandles::add(std::make_shared<ExposedCommitment>(
        stark::commit(streams_of(streams), commitment_scheme_of(given.scheme), matrices)));
  });
}

zks_status zks_commit_quotient(zks_streams streams, const zks_quotient_request* request, zks_commitment* commitment) {
  return call([&] {
    zks_commitment& handle = required(commitment, "commitment");
    const zks_quotient_request given = read_struct(request, "request");
    std::vector<std::shared_ptr<const ExposedCommitment>> held;
    std::vector<const stark::Commitment*> traces;
    for (const zks_commitment trace : array(given.traces, given.trace_count, "traces"))
      traces.push_back(&held.emplace_back(CommitmentHandles::get(trace, "a trace"))->commitment);
    const auto expression = ExpressionHandles::get(given.expression, "expression");
    handle = CommitmentHandles::add(std::make_shared<ExposedCommitment>(
        stark::commit_quotient(streams_of(streams), commitment_scheme_of(given.scheme),
                               {.expression = expression.get(),
                                .traces = traces,
                                .periodic = spans_of(given.periodic, "periodic"),
                                .public_values = span_of(given.public_values, "public_values"),
                                .challenges = span_of(given.challenges, "challenges"),
                                .log_chunks = given.log_chunks})));
  });
}

zks_status zks_commitment_destroy(zks_commitment commitment) {
  return call([&] { CommitmentHandles::remove(commitment, "commitment"); });
}

zks_status zks_commitment_tree(zks_commitment commitment, zks_merkle_tree* tree) {
  return call([&] {
    zks_merkle_tree& handle = required(tree, "tree");
    handle = TreeHandles::add(
        std::make_shared<merkle::Tree>(CommitmentHandles::get(commitment, "commitment")->commitment.tree));
  });
}

zks_status zks_commitment_extension(zks_commitment commitment, size_t index, zks_poly_matrix* extension) {
  return call([&] {
    zks_poly_matrix& matrix = required(extension, "extension");
    const auto found = CommitmentHandles::get(commitment, "commitment");
    if (index >= found->parts.size())
      fail(Status::kInvalidArgument, "index is ", index, ", but there are ", found->parts.size(), " matrices");
    matrix = {.parts = {found->parts[index].data(), found->parts[index].size()},
              .width = found->commitment.extensions[index].width,
              .major = ZKS_MAJOR_COLUMN,
              .split = ZKS_SPLIT_BY_ROWS};
  });
}
