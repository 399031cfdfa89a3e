#include "ops/msm/encoding.hpp"

#include <algorithm>

#include "ops/msm/bases.hpp"

namespace zks {
namespace {

template <class Int>
Int in_order(Int value, ByteOrder order) {
  auto* bytes = reinterpret_cast<std::byte*>(&value);
  if (order == ByteOrder::kBig) std::reverse(bytes, bytes + sizeof(Int));
  return value;
}

template <class F>
F raw_at(const Span& bytes, size_t index, ByteOrder order) {
  return {in_order(load<typename F::Int>(bytes.address() + index * sizeof(F)), order)};
}

// Returns the number of items.
size_t check_sides(const Span& out, const Span& in, size_t item_bytes) {
  const size_t count = count_elements(in, item_bytes, "input");
  check_same_length(count_elements(out, item_bytes, "output"), "output", count, "input");
  check_same_or_disjoint(out, "output", in, "input");
  return count;
}

template <class F>
void encode(ByteOrder order, const Span& bytes, const Span& elements) {
  parallel_ranges(elements.size() / sizeof(F), 1, [&](size_t begin, size_t end) {
    for (size_t i = begin * sizeof(F); i < end * sizeof(F); i += sizeof(F)) {
      store(bytes.address() + i, in_order(load<F>(elements.address() + i).to_plain(), order));
    }
  });
}

template <class F>
void decode_checked(ByteOrder order, const Span& elements, const Span& bytes) {
  parallel_ranges(bytes.size() / sizeof(F), 1, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      store(elements.address() + i * sizeof(F), F::from_plain(raw_at<F>(bytes, i, order).value).canonical());
    }
  });
}

template <class G>
PointFault fault_at(const Span& bytes, size_t index, ByteOrder order, PointCheck check) {
  using Base = typename G::Base;
  PointParts<G> parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Base raw = raw_at<Base>(bytes, index * parts.size() + i, order);
    if (!raw.is_canonical()) return PointFault::kNotReduced;
    parts[i] = Base::from_plain(raw.value).canonical();
  }
  static const auto b = curve_constant(generator<G>());
  return check == PointCheck::kFull ? find_fault<G>(reinterpret<AffineOf<G>>(parts), b) : PointFault::kNone;
}

}  // namespace

void decode_elements(FieldId field, ByteOrder order, const Span& elements, const Span& bytes) {
  visit(field, [&]<class F>() {
    const size_t count = check_sides(elements, bytes, sizeof(F));
    for (size_t i = 0; i < count; ++i) {
      if (raw_at<F>(bytes, i, order).is_canonical()) continue;
      throw ErrorAt(Status::kInvalidElement, i,
                    "element " + std::to_string(i) + " is not below the modulus of the " + F::Params::kName + " field");
    }
    decode_checked<F>(order, elements, bytes);
  });
}

void encode_elements(FieldId field, ByteOrder order, const Span& bytes, const Span& elements) {
  visit(field, [&]<class F>() {
    check_sides(bytes, elements, sizeof(F));
    encode<F>(order, bytes, elements);
  });
}

void decode_points(GroupId group, ByteOrder order, PointCheck check, const Span& points, const Span& bytes) {
  visit(group, [&]<class G>() {
    uint64_t first = UINT64_MAX;
    const size_t cost = check == PointCheck::kFull && G::kHasCofactor ? 4000 : 4;
    parallel_ranges(check_sides(points, bytes, sizeof(AffineOf<G>)), cost, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const PointFault fault = fault_at<G>(bytes, i, order, check);
        if (fault != PointFault::kNone) return atomic_min(&first, i * 4 + static_cast<uint64_t>(fault));
      }
    });
    if (first != UINT64_MAX) fail_point(first / 4, "points", static_cast<PointFault>(first % 4));
    decode_checked<typename G::Base>(order, points, bytes);
  });
}

void encode_points(GroupId group, ByteOrder order, const Span& bytes, const Span& points) {
  visit(group, [&]<class G>() {
    check_sides(bytes, points, sizeof(AffineOf<G>));
    encode<typename G::Base>(order, bytes, points);
  });
}

}  // namespace zks
