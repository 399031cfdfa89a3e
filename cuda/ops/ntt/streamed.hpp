// Which passes of a 31-bit field have a streamed kernel on Hopper, and their launches.
#pragma once

#include <optional>

#include "catalog/tables.hpp"
#include "ops/ntt/table.hpp"

namespace zks {

// None if the portable kernel must run it.
std::optional<StreamedShape> streamed_shape(const Twiddles& twiddles, const PassJob& job);

// The last pass of an inverse, which writes nothing, and then `forward` on every coset.
struct FusedJob {
  const Twiddles& of_inverse;
  const PassJob& inverse;
  const Twiddles& of_forward;
  const PassJob& forward;
  // A word that is zero.
  const Span& counter;
};

class StreamedTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing = "has no streamed passes";

  // Fills `out` from as many of the first twiddles.
  virtual void make_shoup_twiddles(Stream& stream, const Span& out, const Span& twiddles) const = 0;

  virtual void launch_pass(Stream& stream, Network network, StreamedShape shape, const Twiddles& twiddles,
                           const PassJob& job) const = 0;

  // The shape is strided.
  virtual void launch_fused(Stream& stream, StreamedShape shape, const FusedJob& job) const = 0;

 protected:
  ~StreamedTable() = default;
};

}  // namespace zks
