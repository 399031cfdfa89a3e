// Sums: of the elements of one vector, and of whole vectors on different devices.
#pragma once

#include "catalog/catalog.hpp"
#include "distribute/shards.hpp"

namespace zks {

// `out` becomes the sum of all a[i] * b[i], or of all a[i] if `b` is empty. The operands are checked already, and on
// the stream's device.
void sum_products(Stream& stream, FieldId field, const Span& out, const Span& a, const Span& b = {});

// The addends are vectors of one length, and the shards, end to end, become their sum. Each shard needs scratch of its
// own size for each addend.
void reduce_scatter(FieldId field, Shards shards, Shards addends);

// Every replica becomes that sum.
void all_reduce(FieldId field, Shards replicas, Shards addends);

}  // namespace zks
