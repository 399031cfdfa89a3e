#include "ops/msm/points.hpp"

#include "ops/msm/point_kernels.hpp"
#include "runtime/memory/workspace.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

template <class G, class Maker>
void make_points(Stream& stream, const Span& out, const Maker& maker, const Span& input, const Span& other_input = {}) {
  const MakePoints<G, Maker> kernel{maker, out.as<AffineOf<G>>(), out.size() / sizeof(AffineOf<G>)};
  launch(stream, {reads(input), reads(other_input), writes(out)}, Length::kLong,
         [kernel](Launch on) { for_each(on, kernel.threads(), kernel); });
}

// The chain of doublings is serial, so the host runs it.
template <class G>
Span fixed_base_table(Stream& stream, const AffineOf<G>& base) {
  constexpr size_t kWindows = FixedBaseTable::kWindows;
  std::array<XyzzOf<G>, kWindows> chain;
  auto power = XyzzOf<G>::from(base);
  for (XyzzOf<G>& link : chain) {
    link = power;
    for (uint32_t i = 0; i < FixedBaseTable::kBits; ++i) power = power.doubled();
  }
  std::array<typename G::Coordinate, kWindows> prefix;
  std::array<AffineOf<G>, kWindows> affine;
  to_affine(chain.data(), prefix.data(), kWindows, [&](size_t i, const AffineOf<G>& point) { affine[i] = point; });

  const Span powers = Span::allocate(stream, sizeof(affine));
  Span table = Span::allocate(stream, sizeof(affine) * FixedBaseTable::kDigits);
  copy(stream, powers, Span::pageable(affine.data(), sizeof(affine)));
  make_points<G>(stream, table, DigitMultiples<G>{{}, powers.as<AffineOf<G>>()}, powers);
  return table;
}

}  // namespace

uint32_t scalar_bits(GroupId group) {
  uint32_t bits = 0;
  visit(group, [&]<class G>() { bits = G::Scalar::modulus().bit_length(); });
  return bits;
}

void double_points(Stream& stream, GroupId group, const Span& out, const Span& in, uint32_t doublings) {
  visit(group, [&]<class G>() { make_points<G>(stream, out, Doubled<G>{in.as<AffineOf<G>>(), doublings}, in); });
}

void multiply_fixed_base(Stream& stream, GroupId group, const Span& out, const Span& base, const Span& scalars,
                         ScalarForm form) {
  const TraceRange trace("zks::fixed_base");
  visit(group, [&]<class G>() {
    const size_t count = check_kernel_operand(stream, out, sizeof(AffineOf<G>), "output");
    check_same_length(count, "output", count_elements(scalars, sizeof(U256), "scalars"), "scalars");
    check_same_length(count_elements(base, sizeof(AffineOf<G>), "base"), "base", 1, "one point");
    check_disjoint(out, "output", scalars, "scalars");
    if (count == 0) return;
    if (!scalars.is_pageable()) check_kernel_operand(stream, scalars, sizeof(U256), "scalars");
    const size_t uploaded_bytes = scalars.is_pageable() ? scalars.size() : 0;
    const size_t table_bytes = sizeof(AffineOf<G>) * FixedBaseTable::kWindows * FixedBaseTable::kDigits;
    Workspace workspace(stream);
    const std::pair<Span, Span> reserved = workspace.reserve(uploaded_bytes + table_bytes, [&] {
      return std::pair{Span::allocate(stream, uploaded_bytes),
                       fixed_base_table<G>(stream, load<AffineOf<G>>(base.address()))};
    });
    const auto& [uploaded, table] = reserved;
    if (scalars.is_pageable()) copy(stream, uploaded, scalars);
    const Span& local = scalars.is_pageable() ? uploaded : scalars;
    make_points<G>(stream, out, FixedBaseMultiples<G>{{}, table.as<AffineOf<G>>(), local.as<U256>(), form}, table,
                   local);
  });
}

FaultSearch::FaultSearch(Stream& stream, GroupId group, const Span& points)
    : first_fault_(Span::allocate(stream, sizeof(uint64_t))) {
  fill(stream, first_fault_, UINT8_MAX);
  visit(group, [&]<class G>() {
    const FindFaults<G> kernel{points.as<AffineOf<G>>(), curve_constant(generator<G>()), first_fault_.as<uint64_t>()};
    launch(stream, {reads(points), writes(first_fault_)}, Length::kLong,
           [kernel, count = points.size() / sizeof(AffineOf<G>)](Launch on) { for_each(on, count, kernel); });
  });
}

std::pair<size_t, PointFault> FaultSearch::result() const {
  uint64_t code = UINT64_MAX;
  copy(first_fault_.allocation()->home(), Span::pageable(&code, sizeof(code)), first_fault_);
  return {code / 4, code == UINT64_MAX ? PointFault::kNone : static_cast<PointFault>(code % 4)};
}

}  // namespace zks
