#include "protocols/kzg/blobs.hpp"

namespace zks {

void check_reduced(const KzgKey& key, const Span& bytes, const std::function<std::string(size_t index)>& name) {
  await_host_access(bytes, Mode::kRead);
  const size_t first = table_for<KzgTable>(key.group()).first_unreduced({bytes.address(), bytes.size()});
  if (first < bytes.size() / kScalarBytes)
    throw ErrorAt(Status::kInvalidElement, first, name(first) + " is not below the modulus of the scalar field");
}

size_t check_blobs(const KzgKey& key, const Span& blobs) {
  const size_t count = count_elements(blobs, key.blob_bytes(), "blobs");
  check_reduced(key, blobs, [length = key.blob_domain().size()](size_t index) {
    return "blob " + std::to_string(index / length) + ": element " + std::to_string(index % length);
  });
  return count;
}

void check_output(StreamSet streams, const Span& output, size_t blobs, size_t bytes_each, const char* name) {
  if (output.size() != blobs * bytes_each) {
    fail(Status::kLengthMismatch, name, " has ", output.size(), " bytes, but ", blobs, " blob(s) need ",
         blobs * bytes_each);
  }
  check_in_set(streams, output, name);
}

void BlobShare::upload_elements(const Span& elements, const Span& bytes) const {
  copy(stream(), elements, bytes);
  kernels().convert(stream(), elements, Conversion::kFromBytes);
}

void work_on_blobs(StreamSet streams, const KzgKey& key, size_t blobs, const MakeBatchShare& make) {
  const CudaStreams members = choose_members(key.multiples().able_members(streams), blobs, 1);
  if (blobs == 0) return;
  Workspace workspace(members);
  enqueue_shares(reserve_batch(workspace, members, blobs, make));
}

}  // namespace zks
