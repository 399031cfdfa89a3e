#include "ops/small_msm/multiples.hpp"

#include "distribute/collective.hpp"
#include "distribute/split.hpp"
#include "ops/small_msm/table.hpp"

namespace zks {

Multiples::Multiples(StreamSet streams, GroupId group, const Span& bases, size_t table_bytes)
    : group_(group),
      size_(count_elements(bases, point_bytes(group), "points")),
      windows_(lasting_windows(group, size_, table_bytes)) {
  const TraceRange trace("zks::tabulate");
  const SmallMsmTable& kernels = table_for<SmallMsmTable>(group);
  check_in_set(streams, bases, "points");
  if (size_ == 0) return;
  const CudaStreams members = one_for_each_device(streams);
  const size_t bytes = multiples_bytes(group, windows_, size_);
  Workspace workspace(members);
  const auto reserved = workspace.reserve(bytes + bases.size(), [&] {
    std::vector<std::pair<Span, Span>> allocated;
    for (const auto& member : members)
      allocated.emplace_back(Span::allocate_kept(*member, bytes), Span::allocate(*member, bases.size()));
    return allocated;
  });
  for (size_t i = 0; i < members.size(); ++i) {
    const auto& [replica, local_bases] = reserved[i];
    copy(*members[i], local_bases, bases);
    kernels.tabulate(*members[i], replica, local_bases, windows_);
    replicas_.push_back(replica);
  }
}

CudaStreams Multiples::able_members(StreamSet streams) const {
  CudaStreams able;
  for (const auto& stream : streams) {
    if (size_ == 0 || !on(*stream).empty()) able.push_back(stream);
  }
  if (able.empty())
    fail(Status::kWrongDevice, "the table is on ", *replicas_[0].owner(), ", where streams has no stream");
  return able;
}

Span Multiples::on(const Stream& stream, size_t first) const {
  const auto found = std::ranges::find(replicas_, &stream.device(), &Span::owner);
  return found != replicas_.end() ? found->from(multiples_bytes(group_, windows_, first)) : Span();
}

}  // namespace zks
