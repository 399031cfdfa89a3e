#pragma once

#include "driver/executor.hpp"
#include "math/curve/group.hpp"
#include "ops/numbers/group_table.hpp"
#include "ops/numbers/integer_bytes.hpp"

namespace zks {

template <CurveGroup G>
class TypedGroupTable final : public GroupTable {
  using Base = typename G::Base;
  using Point = AffineOf<G>;

 public:
  uint32_t scalar_bits() const override {
    constexpr uint32_t kBits = G::Scalar::modulus().bit_length();
    return kBits;
  }

  void generator(void* out) const override { store(out, zks::generator<G>()); }

  PointFault find_fault(const void* point) const override {
    static const auto b = curve_constant(zks::generator<G>());
    return zks::find_fault<G>(load<Point>(point), b);
  }

  void add(void* out, const void* a, const void* b) const override {
    auto sum = XyzzOf<G>::from(load<Point>(a));
    sum.add(load<Point>(b));
    store_affine(out, sum);
  }

  void negate(void* out, const void* point) const override {
    const auto value = load<Point>(point);
    store(out, Point{value.x, (-value.y).canonical()});
  }

  void multiply(void* out, const void* point, const Element& scalar, ScalarForm form) const override {
    const U256 integer = form == ScalarForm::kPlain ? scalar.as<U256>() : scalar.as<typename G::Scalar>().to_plain();
    store_affine(out, zks::multiply(load<Point>(point), integer));
  }

  void decode(ByteOrder order, PointCheck check, MutableBytes points, ConstBytes bytes) const override {
    // The least of index * 4 + fault.
    uint64_t first = UINT64_MAX;
    const size_t cost = check == PointCheck::kFull && G::kHasCofactor ? 4000 : 4;
    parallel_ranges(bytes.size() / sizeof(Point), cost, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const PointFault fault = fault_at(bytes, i, order, check);
        if (fault != PointFault::kNone) return atomic_min(&first, i * 4 + static_cast<uint64_t>(fault));
      }
    });
    if (first != UINT64_MAX) fail_point(first / 4, "points", static_cast<PointFault>(first % 4));
    read_integers<Base>(order, points, bytes);
  }

  void encode(ByteOrder order, MutableBytes bytes, ConstBytes points) const override {
    write_integers<Base>(order, bytes, points);
  }

 private:
  static void store_affine(void* out, const XyzzOf<G>& point) { store(out, point.to_affine(point.zzz.inverse())); }

  PointFault fault_at(ConstBytes bytes, size_t index, ByteOrder order, PointCheck check) const {
    PointParts<G> parts;
    for (size_t i = 0; i < parts.size(); ++i) {
      const Base raw = raw_at<Base>(bytes, index * parts.size() + i, order);
      if (!raw.is_canonical()) return PointFault::kNotReduced;
      parts[i] = Base::from_plain(raw.value).canonical();
    }
    return check == PointCheck::kFull ? find_fault(parts.data()) : PointFault::kNone;
  }
};

}  // namespace zks
