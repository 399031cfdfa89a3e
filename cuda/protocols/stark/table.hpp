// The launch that a quotient needs, for one base field.
#pragma once

#include "catalog/tables.hpp"
#include "launch/op.hpp"
#include "protocols/stark/kernels.hpp"

namespace zks {

class StarkTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing =
      "has no STARK quotient in this build: enable the cargo feature `stark` or the CMake option ZKSTREAMS_STARK";

  virtual void launch(Op& op, const stark::SelectorsPass& pass, const Element& last_point) const = 0;

 protected:
  ~StarkTable() = default;
};

}  // namespace zks
