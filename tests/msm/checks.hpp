// Runs MSMs, and the oracle's.
#pragma once

#include "ops/msm/msm.hpp"
#include "support/rig.hpp"

namespace zks::test {

inline constexpr size_t kScalar = sizeof(U256);

inline Data run(StreamSet set, MsmRequest request, const std::vector<Span>& scalars,
                ScalarForm form = ScalarForm::kPlain) {
  request.scalars = scalars;
  request.form = form;
  Data results(request.batch * point_bytes(request.group));
  PendingMsm(set, request).wait(host(results));
  return results;
}

inline Data run(StreamSet set, GroupId group, const Data& points, const Data& scalars) {
  return run(set, {.group = group, .points = host(points)}, {host(scalars)});
}

inline Data plain(const std::vector<U256>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + values.size() * kScalar};
}

inline U256 small(uint64_t value) { return U256::from_u64(value); }

inline Data reference_batch(GroupId group, const Data& points, const Data& scalars, size_t batch,
                            bool own_bases = false) {
  std::vector<Data> sums;
  const size_t length = scalars.size() / kScalar / batch;
  const size_t bytes = length * point_bytes(group);
  for (size_t i = 0; i < batch; ++i) {
    sums.push_back(reference_msm(group, part(points, own_bases ? i * bytes : 0, bytes),
                                 part(scalars, i * length * kScalar, length * kScalar)));
  }
  return joined(sums);
}

}  // namespace zks::test
