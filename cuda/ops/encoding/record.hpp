// One point to and from its record.
#pragma once

#include <algorithm>

#include "math/curve/group.hpp"
#include "math/field/square_root.hpp"
#include "ops/encoding/format.hpp"
#include "ops/numbers/group_table.hpp"

namespace zks {

template <CurveGroup G>
class RecordCodec {
  using Base = typename G::Base;
  using Coordinate = typename G::Coordinate;
  using Point = AffineOf<G>;

 public:
  static constexpr size_t kDegree = sizeof(Coordinate) / sizeof(Base);

  // `fault` is null, or ends a sentence about the point.
  struct Decoded {
    Point point{};
    const char* fault = nullptr;
  };

  static void encode(const RecordFormat& format, std::byte* out, const Point& point) {
    Record record{};
    const auto parts = reinterpret<PointParts<G>>(point);
    for (size_t i = 0; i < numbers(format); ++i) {
      const auto plain = parts[i].to_plain();
      std::memcpy(&record[i * format.number_bytes], &plain, format.number_bytes);
    }
    swap_if_big_endian(format, record);
    const std::byte sign = is_larger(point.y) ? format.flags.larger_y : format.flags.smaller_y;
    record[format.flag_position()] |= point.is_infinity() ? format.flags.infinity : sign;
    std::memcpy(out, record.data(), format.bytes);
  }

  Decoded decode(const RecordFormat& format, PointCheck check, const std::byte* in) const {
    Record record{};
    std::memcpy(record.data(), in, format.bytes);
    const std::byte flags = record[format.flag_position()] & format.flags.mask;
    record[format.flag_position()] ^= flags;

    if (flags != format.flags.smaller_y && flags != format.flags.larger_y) {
      if (flags != format.flags.infinity) return {.fault = "has flags that this format and compression do not allow"};
      return {.fault = record == Record{} ? nullptr : "has the flag of infinity but other bits that are not zero"};
    }

    swap_if_big_endian(format, record);
    Decoded decoded = read_numbers(format, record);
    if (decoded.fault != nullptr) return decoded;
    Point& point = decoded.point;
    if (format.is_compressed) {
      const MaybeRoot<Coordinate> y = square_root_(point.x.square() * point.x + b_);
      if (!y.exists) return {.fault = "has an x that no point of the curve has"};
      point.y = (is_larger(y.value) == (flags == format.flags.larger_y) ? y.value : -y.value).canonical();
    } else if (point.is_infinity() && !format.zeros_are_infinity) {
      // Whatever the check, since no later one could tell it from infinity.
      return {.fault = describe(PointFault::kOffCurve)};
    }

    const PointFault fault = check == PointCheck::kFull ? find_fault<G>(point, b_) : PointFault::kNone;
    if (fault != PointFault::kNone) decoded.fault = describe(fault);
    return decoded;
  }

 private:
  // Room for the longest, which has a byte for the flags alone.
  using Record = std::array<std::byte, sizeof(Point) + 1>;

  static size_t numbers(const RecordFormat& format) { return format.is_compressed ? kDegree : 2 * kDegree; }

  // Reversing a whole coordinate turns both its numbers and their order around.
  static void swap_if_big_endian(const RecordFormat& format, Record& record) {
    if (format.order != ByteOrder::kBig) return;
    const size_t step = kDegree * format.number_bytes;
    for (size_t at = 0; at < format.bytes; at += step) std::reverse(record.data() + at, record.data() + at + step);
  }

  // From a little-endian record without flags. A compressed one leaves y zero.
  static Decoded read_numbers(const RecordFormat& format, const Record& record) {
    // The other bits of a byte for the flags belong to the last number.
    bool is_reduced = record[numbers(format) * format.number_bytes] == std::byte{0};
    PointParts<G> parts{};
    for (size_t i = 0; i < numbers(format); ++i) {
      typename Base::Int plain{};
      std::memcpy(&plain, &record[i * format.number_bytes], format.number_bytes);
      is_reduced = is_reduced && plain < Base::modulus();
      parts[i] = Base::from_plain(plain).canonical();
    }
    return {reinterpret<Point>(parts), is_reduced ? nullptr : describe(PointFault::kNotReduced)};
  }

  // Than its negation; see RecordFlags.
  static bool is_larger(const Coordinate& y) {
    constexpr auto kHalfModulus = Base::modulus().halved();
    const auto coefficients = reinterpret<std::array<Base, kDegree>>(y);
    for (size_t i = kDegree; i-- > 0;) {
      if (!coefficients[i].is_zero()) return kHalfModulus < coefficients[i].to_plain();
    }
    return false;
  }

  Coordinate b_ = curve_constant(generator<G>());
  SquareRoot<Coordinate> square_root_;
};

}  // namespace zks
