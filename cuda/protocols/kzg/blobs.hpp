// What the calls on a batch of blobs share: the checks, and one stream's part.
#pragma once

#include "distribute/batch_share.hpp"
#include "distribute/collective.hpp"
#include "protocols/kzg/key.hpp"
#include "protocols/kzg/table.hpp"

namespace zks {

// The bytes must be on the host. Fails at the first integer that is not below the modulus, which `name` describes.
void check_reduced(const KzgKey& key, const Span& bytes, const std::function<std::string(size_t index)>& name);

// The same for whole blobs, whose number it returns.
size_t check_blobs(const KzgKey& key, const Span& blobs);

// An output in any memory of the set, which holds this many bytes for each blob.
void check_output(StreamSet streams, const Span& output, size_t blobs, size_t bytes_each, const char* name);

// The part of such an array that belongs to some blobs.
inline Span part_for(Interval blobs, const Span& array, size_t bytes_each) {
  return array.slice(blobs.begin * bytes_each, blobs.size * bytes_each);
}

class BlobShare : public BatchShare {
 public:
  BlobShare(Stream& stream, Interval blobs, const KzgKey& key) : BatchShare(stream, blobs), key_(&key) {}

  size_t staged_bytes() const final { return kWaitingBytes; }

 protected:
  const KzgKey& key() const { return *key_; }
  const KzgTable& kernels() const { return table_for<KzgTable>(key_->group()); }

  // From big-endian integers on the host.
  void upload_elements(const Span& elements, const Span& bytes) const;

 private:
  const KzgKey* key_;
};

// Gives whole blobs to those of the streams that have the key, and enqueues their work.
void work_on_blobs(StreamSet streams, const KzgKey& key, size_t blobs, const MakeBatchShare& make);

}  // namespace zks
