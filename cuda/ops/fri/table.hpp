// The launches of FRI's steps for one extension field.
#pragma once

#include "catalog/tables.hpp"
#include "launch/op.hpp"
#include "ops/fri/kernels.hpp"

namespace zks {

class FriTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing =
      "has no FRI in this build. The extension fields have it with the cargo feature `stark` or the CMake option "
      "ZKSTREAMS_STARK";

  virtual void launch(Op& op, uint64_t rows, const fri::QuotientsPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t rows, const fri::FoldPass& pass) const = 0;

 protected:
  ~FriTable() = default;
};

}  // namespace zks
