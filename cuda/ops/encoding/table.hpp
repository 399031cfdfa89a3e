// One group's points to and from the formats of other libraries, on all cores of the host.
#pragma once

#include "ops/encoding/format.hpp"
#include "ops/numbers/group_table.hpp"

namespace zks {

class EncodingTable {
 public:
  using Id = GroupId;
  static constexpr const char* kMissing =
      "has no point encodings in this build: enable the cargo feature `encodings` or the CMake option "
      "ZKSTREAMS_ENCODINGS";

  virtual GroupShape shape() const = 0;

  // Both sides hold the same whole number of points, with any alignment, and are disjoint. An error names the first bad
  // point, and leaves the output as it was.
  virtual void decode(const RecordFormat& format, PointCheck check, MutableBytes points, ConstBytes records) const = 0;
  virtual void encode(const RecordFormat& format, MutableBytes records, ConstBytes points) const = 0;

 protected:
  ~EncodingTable() = default;
};

}  // namespace zks
