// Grinding tries batches of witnesses in order, so the least of the first batch that has any is the least of all.
#include "distribute/split.hpp"
#include "ops/hash/hash.hpp"
#include "ops/polynomial/constants.hpp"

namespace zks::hash {
namespace {

constexpr uint64_t kNoWitness = UINT64_MAX;
// A GPU tries this many in about a millisecond. Fewer are not worth another device.
constexpr uint64_t kLargestBatch = 1 << 22;

struct Searcher {
  Stream* stream;
  Span state;
  Span smallest;
};

void check_grinding(const Hash& hash, const Grinding& request, uint64_t modulus) {
  const uint32_t width = hash.shape().width;
  check_same_length(poly::check_constants(hash.field(), request.state, "state"), "state", width, "that of the hash");
  if (std::max(request.witness_index, request.sample_index) >= width) {
    fail(Status::kInvalidArgument, "witness_index is ", request.witness_index, " and sample_index is ",
         request.sample_index, ", but the state has ", width, " elements");
  }
  if (request.bits >= ceil_log2(modulus))
    fail(Status::kInvalidArgument, "bits is ", request.bits, ", but must be below the field's ", ceil_log2(modulus));
}

}  // namespace

uint64_t grind(StreamSet streams, const Hash& hash, const Grinding& request) {
  const TraceRange trace("zks::hash::grind");
  const uint64_t modulus = table_for<HashTable>(hash.field()).modulus();
  check_grinding(hash, request, modulus);
  const CudaStreams members = choose_members(streams, pow2(request.bits), kLargestBatch);
  // Twice the expected number of tries succeeds six times in seven.
  const uint64_t batch = 2 * std::min(pow2(request.bits), kLargestBatch / 2);

  Workspace workspace(members);
  const std::vector<Searcher> searchers = workspace.reserve(0, [&] {
    std::vector<Searcher> all;
    for (const auto& stream : members) {
      all.push_back({stream.get(), poly::copy_of(*stream, request.state),
                     poly::copy_of(*stream, Span::pageable(&kNoWitness, sizeof(kNoWitness)))});
    }
    return all;
  });
  for (uint64_t first = 0; first < modulus;) {
    for (const auto& [stream, state, smallest] : searchers) {
      const uint64_t candidates = std::min(batch, modulus - first);
      Op op(*stream, Length::kLong);
      hash.permutation().launch(op, candidates,
                                {.state = op.read(state),
                                 .witness_index = request.witness_index,
                                 .sample_index = request.sample_index,
                                 .mask = low_mask(request.bits),
                                 .first = first,
                                 .smallest = op.write<uint64_t>(smallest)});
      first += candidates;
    }
    for (const Searcher& searcher : searchers) {
      // A rehearsal copies nothing, and so ends here.
      uint64_t witness = 0;
      copy(*searcher.stream, Span::pageable(&witness, sizeof(witness)), searcher.smallest);
      if (witness != kNoWitness) return witness;
    }
  }
  fail(Status::kInvalidArgument, "no element of the field is a witness for ", request.bits, " bits");
}

}  // namespace zks::hash
