#include "ops/polynomial/keys.hpp"

#include "launch/primitives.hpp"

namespace zks::poly {

void sort_keys(Stream& stream, const Span& keys, size_t key_bytes) {
  const size_t count = keys.size() / key_bytes;
  if (key_bytes == 4) return Sort<Key<4>, KeyOrder>(stream, count).run(keys);
  if (key_bytes == 8) return Sort<Key<8>, KeyOrder>(stream, count).run(keys);
  if (key_bytes == 16) return Sort<Key<16>, KeyOrder>(stream, count).run(keys);
  if (key_bytes == 32) return Sort<Key<32>, KeyOrder>(stream, count).run(keys);
  fail(Status::kInternal, "no kernel sorts keys of ", key_bytes, " bytes");
}

}  // namespace zks::poly
