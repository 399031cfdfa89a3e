// Transforms of batches that lie on one device. Constructing one fetches its tables, so running it allocates nothing
// that it cannot do without. The operands are checked already, and are the same or disjoint.
//
// Columns of an extension are transformed as so many columns of its base field, unless the shift lies outside that.
#pragma once

#include "ops/ntt/parted.hpp"

namespace zks {

struct Orders {
  Order input;
  Order output;
};

// Whether a transform may take a few columns of scratch to save a pass over the data.
enum class Scratch : uint8_t { kNone, kColumns };

class LocalTransform {
 public:
  LocalTransform(Stream& stream, const Domain& domain, Direction direction, Orders orders);

  void run(Stream& stream, Batch out, Batch in, Scratch scratch) const;

  // Is offered the last pass, and returns whether it has run it.
  using Takeover = std::function<bool(const Passes&, const PassJob&)>;
  void run_or_hand_over(Stream& stream, Batch out, Batch in, Scratch scratch, const Takeover& takeover) const;

  // For a transform whose two sides differ in order.
  PartedTransform in_parts(Stream& stream, const Span& column, uint32_t log_parts) const;

 private:
  // A reversal that the network does not give by itself.
  enum class Reversal : uint8_t { kNone, kInput, kOutput };

  // The first pass reads `in`, the last writes `out`, and the data is in `between` meanwhile.
  struct Route {
    const Batch& out;
    const Batch& between;
    const Batch& in;
    Reversal fused = Reversal::kNone;
  };

  static Reversal reversal_for(Network network, Orders orders);
  PassJob job_for(const Passes& passes, const Pass& pass, const Route& route) const;
  void run_passes(Stream& stream, const Passes& passes, const Route& route, const Takeover& takeover) const;
  bool try_through_scratch(Stream& stream, const Passes& passes, const Batch& out, const Batch& in) const;

  Domain domain_;
  // Of the caller's field over that of `domain_`.
  size_t degree_;
  Direction direction_;
  Network network_;
  Reversal reversal_;
  Stages stages_;
};

// From values on a subgroup to values on `domain`, which is 2^log_blowup times larger. The coefficients pass through
// the start of the output, and the stages that would only copy them past zeros are not run.
class LocalExtension {
 public:
  LocalExtension(Stream& stream, const Domain& domain, uint32_t log_blowup, Orders orders);

  void run(Stream& stream, Batch out, Batch in) const;

 private:
  Domain domain_;
  // Of the caller's field over that of `domain_`.
  size_t degree_;
  uint32_t log_blowup_;
  Order output_order_;
  LocalTransform interpolation_;
  Stages evaluation_;
};

}  // namespace zks
