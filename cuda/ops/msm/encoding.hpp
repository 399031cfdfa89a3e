// Field elements and points to and from canonical bytes, on the host.
//
// An element is its integer, in as many bytes as it is stored in. A point is x then y, with c0 before c1 in G2, and all
// zeros for infinity.
#pragma once

#include "runtime/dispatch.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

enum class ByteOrder : uint8_t { kLittle, kBig };

// Both spans are ordinary host memory of one size. After an error the output is as it was.
void decode_elements(FieldId field, ByteOrder order, const Span& elements, const Span& bytes);
void encode_elements(FieldId field, ByteOrder order, const Span& bytes, const Span& elements);

// Only reduced coordinates can be represented; the other checks may be left to Bases::validate.
enum class PointCheck : uint8_t { kFull, kReducedOnly };

void decode_points(GroupId group, ByteOrder order, PointCheck check, const Span& points, const Span& bytes);
void encode_points(GroupId group, ByteOrder order, const Span& bytes, const Span& points);

}  // namespace zks
