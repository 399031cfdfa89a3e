// The vector operations on sharded vectors. The operands of a call have the same elements in each shard, on the same
// device, and the output may be one of the inputs. A `value` or `remainder` is one element in any memory.
//
// Those that depend on an element's position work on consecutive shards where they lie, and the powers and the
// evaluation on cyclic ones too. Any other layout passes through a consecutive copy.
#pragma once

#include "distribute/sharded_vector.hpp"
#include "ops/vec/vec.hpp"

namespace zks {

void map_sharded(FieldId field, Pointwise op, const ShardedVector& out, std::span<const ShardedVector> inputs,
                 const Element& factor);

// out[i] = extension[i] * base[i], and base[i] * factor.
void multiply_mixed_sharded(FieldId field, const ShardedVector& out, const ShardedVector& extension,
                            const ShardedVector& base);
void scale_base_sharded(FieldId field, const ShardedVector& out, const ShardedVector& base, const Element& factor);

void multiply_by_powers_sharded(FieldId field, const ShardedVector& out, const ShardedVector& in, const Element& start,
                                const Element& base, Order order);

void invert_sharded(FieldId field, const ShardedVector& out, const ShardedVector& in);

// Of the rows of a row-major matrix. The two sides may be laid out differently. It needs scratch of the matrix's size.
void bit_reverse_sharded(FieldId field, const ShardedVector& out, const ShardedVector& in, size_t width);

void sum_sharded(FieldId field, const Span& value, const ShardedVector& in);
void dot_sharded(FieldId field, const Span& value, const ShardedVector& a, const ShardedVector& b);

void evaluate_sharded(FieldId field, const Span& value, const ShardedVector& coefficients, const Element& point);

// `remainder` may be empty.
void divide_by_linear_sharded(FieldId field, const ShardedVector& quotient, const Span& remainder,
                              const ShardedVector& coefficients, const Element& point);

}  // namespace zks
