// One group's points on the host: constants, arithmetic and canonical bytes.
#pragma once

#include "math/curve/point_fault.hpp"
#include "ops/numbers/field_table.hpp"

namespace zks {

enum class ScalarForm : uint8_t { kMontgomery, kPlain };

// Only reduced coordinates can be represented; the other checks may be left to Bases::validate.
enum class PointCheck : uint8_t { kFull, kReducedOnly };

// A pointer is to one affine point, with any alignment. An output may be an input.
class GroupTable {
 public:
  using Id = GroupId;
  static constexpr const char* kMissing = "has no arithmetic";

  virtual uint32_t scalar_bits() const = 0;
  virtual void generator(void* out) const = 0;

  virtual PointFault find_fault(const void* point) const = 0;
  virtual void add(void* out, const void* a, const void* b) const = 0;
  virtual void negate(void* out, const void* point) const = 0;
  virtual void multiply(void* out, const void* point, const Element& scalar, ScalarForm form) const = 0;

  // A point is x then y, with c0 before c1 in G2, and all zeros for infinity. Otherwise as in FieldTable.
  virtual void decode(ByteOrder order, PointCheck check, MutableBytes points, ConstBytes bytes) const = 0;
  virtual void encode(ByteOrder order, MutableBytes bytes, ConstBytes points) const = 0;

 protected:
  ~GroupTable() = default;
};

inline uint32_t scalar_bits(GroupId group) { return table_for<GroupTable>(group).scalar_bits(); }

[[noreturn]] inline void fail_point(size_t index, const char* name, PointFault fault) {
  throw ErrorAt(Status::kInvalidPoint, index, name + ("[" + std::to_string(index) + "] ") + describe(fault));
}

}  // namespace zks
