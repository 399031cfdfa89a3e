// The launches of the vector operations for one field. The operands are checked already, and constants are canonical.
#pragma once

#include "catalog/tables.hpp"
#include "ops/vec/permute.hpp"
#include "ops/vec/pointwise.hpp"

namespace zks {

class VecTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no vector operations";
  // The coefficients that one thread of `horner` takes.
  static constexpr size_t kHornerChunk = 32;

  virtual void map(Stream& stream, Pointwise operation, const Span& out, const Span& a, const Span& b, const Span& c,
                   const Element& factor) const = 0;

  // `extension` is as long as `base`, or one element, or empty to take `constant`.
  virtual void multiply_mixed(Stream& stream, const Span& out, const Span& extension, const Element& constant,
                              const Span& base) const = 0;

  // An empty `in` counts as ones.
  virtual void multiply_by_powers(Stream& stream, const Span& out, const Span& in, const Element& start,
                                  const Element& base, Order order) const = 0;

  virtual void invert(Stream& stream, const Span& out, const Span& in) const = 0;

  // With n the length of `out`, out[i] is the sum of a[j] * b[j] for j = i, i + n and so on. An empty `b` counts as
  // ones.
  virtual void sum_strided(Stream& stream, const Span& out, const Span& a, const Span& b) const = 0;

  // One level of HornerChunks.
  virtual void horner(Stream& stream, const Span& coefficients, const Element& point, const Span& chunks,
                      const Span& quotient) const = 0;

 protected:
  ~VecTable() = default;
};

}  // namespace zks
