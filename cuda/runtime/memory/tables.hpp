// Fetches tables through a device's cache.
#pragma once

#include "runtime/memory/span.hpp"

namespace zks {

// The table with this key on the stream's device. A missing one is allocated, and `build` enqueues the work that fills
// it. Two threads may build the same table at once, and both work.
template <class Build>
Span cached_table(Stream& stream, std::string_view key, size_t bytes, const Build& build) {
  TableCache& cache = stream.memory().tables;
  if (std::shared_ptr<Allocation> found = cache.find(key)) return Span(std::move(found));
  Span table(Allocation::allocate(*stream.lasting_home(), MemoryKind::kDevice, bytes));
  build(table);
  cache.add(key, table.shared_allocation(), bytes);
  return table;
}

}  // namespace zks
