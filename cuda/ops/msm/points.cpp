#include "ops/msm/points.hpp"

#include "ops/msm/table.hpp"
#include "runtime/memory/workspace.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {

void multiply_fixed_base(Stream& stream, GroupId group, const Span& out, const Span& base, const Span& scalars,
                         ScalarForm form) {
  const TraceRange trace("zks::fixed_base");
  const size_t bytes = point_bytes(group);
  const size_t count = check_kernel_operand(stream, out, bytes, "output");
  check_same_length(count, "output", count_elements(scalars, sizeof(U256), "scalars"), "scalars");
  check_same_length(count_elements(base, bytes, "base"), "base", 1, "one point");
  check_disjoint(out, "output", scalars, "scalars");
  if (count == 0) return;
  if (!scalars.is_pageable()) check_kernel_operand(stream, scalars, sizeof(U256), "scalars");

  const size_t powers_bytes = bytes * FixedBaseTable::kWindows;
  const size_t table_bytes = powers_bytes * FixedBaseTable::kDigits;
  const size_t uploaded_bytes = scalars.is_pageable() ? scalars.size() : 0;
  Workspace workspace(stream);
  const auto [powers, table, uploaded] = workspace.reserve(powers_bytes + table_bytes + uploaded_bytes, [&] {
    return std::array{Span::allocate(stream, powers_bytes), Span::allocate(stream, table_bytes),
                      Span::allocate(stream, uploaded_bytes)};
  });
  if (scalars.is_pageable()) copy(stream, uploaded, scalars);
  const MsmTable& kernels = table_for<MsmTable>(group);
  kernels.tabulate(stream, table, powers, base.address());
  kernels.multiply_tabulated(stream, out, table, scalars.is_pageable() ? uploaded : scalars, form);
}

FaultSearch::FaultSearch(Stream& stream, GroupId group, const Span& points)
    : first_fault_(Span::allocate(stream, sizeof(uint64_t))) {
  fill(stream, first_fault_, UINT8_MAX);
  table_for<MsmTable>(group).find_faults(stream, first_fault_, points);
}

std::pair<size_t, PointFault> FaultSearch::result() const {
  uint64_t code = UINT64_MAX;
  copy(first_fault_.allocation()->home(), Span::pageable(&code, sizeof(code)), first_fault_);
  return {code / 4, code == UINT64_MAX ? PointFault::kNone : static_cast<PointFault>(code % 4)};
}

}  // namespace zks
