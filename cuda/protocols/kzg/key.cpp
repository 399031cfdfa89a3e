#include "protocols/kzg/key.hpp"

#include "ops/msm/points.hpp"
#include "ops/point_ntt/point_ntt.hpp"
#include "protocols/kzg/table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks {
namespace {

using HostPoints = std::vector<std::byte>;

Span span_of(const HostPoints& points) { return Span::pageable(points.data(), points.size()); }

Domain checked_domain(StreamSet streams, const KzgSetup& setup) {
  table_for<KzgTable>(setup.group);
  check_in_set(streams, setup.points, "points");
  const size_t length = count_elements(setup.points, point_bytes(setup.group), "points");
  const uint32_t log_length = checked_log2(length, "the number of points");
  if (setup.cell_length != 0 && checked_log2(setup.cell_length, "cell_length") > log_length)
    fail(Status::kInvalidArgument, "cell_length is ", setup.cell_length, ", but a blob has only ", length, " elements");
  return Domain::standard(entry_of(setup.group).scalars, log_length + 1).raised(1);
}

HostPoints checked_points(StreamSet streams, const KzgSetup& setup) {
  const auto near = std::ranges::find_if(streams, [&](const auto& s) { return &s->device() == setup.points.owner(); });
  Stream& stream = near != streams.end() ? **near : *streams[0];
  Workspace workspace(stream);
  const auto [local, search] = workspace.reserve(setup.points.size(), [&] {
    const Span uploaded = Span::allocate(stream, setup.points.size());
    copy(stream, uploaded, setup.points);
    return std::pair{uploaded, FaultSearch(stream, setup.group, uploaded)};
  });
  if (const auto [index, fault] = search.result(); fault != PointFault::kNone) fail_point(index, "points", fault);
  HostPoints points(local.size());
  copy(stream, span_of(points), local);
  return points;
}

void transform(StreamSet streams, GroupId group, const NttPlan& plan, Direction direction, const HostPoints& points) {
  const Span whole = span_of(points);
  transform_points(streams, group, plan, direction, {&whole, 1});
}

HostPoints lagrange_bases(StreamSet streams, const KzgSetup& setup, const Domain& domain) {
  HostPoints points = checked_points(streams, setup);
  if (setup.basis == KzgBasis::kMonomial) transform(streams, setup.group, {domain}, Direction::kInverse, points);
  const size_t bytes = point_bytes(setup.group);
  HostPoints reversed(points.size());
  for (size_t i = 0; i < domain.size(); ++i)
    std::memcpy(&reversed[i * bytes], &points[reverse_bits(i, domain.log_size) * bytes], bytes);
  return reversed;
}

// The monomial points as rows of a cell's length, one row down in a matrix of twice their height, transformed by
// columns.
HostPoints fk20_bases(StreamSet streams, const KzgSetup& setup, const Domain& domain) {
  const HostPoints points = checked_points(streams, setup);
  if (setup.basis == KzgBasis::kLagrange) transform(streams, setup.group, {domain}, Direction::kForward, points);
  HostPoints matrix(2 * points.size());
  std::ranges::copy(points, &matrix[setup.cell_length * point_bytes(setup.group)]);
  const Domain cells = Domain::standard(domain.field, domain.log_size + 1 - ceil_log2(setup.cell_length));
  transform(streams, setup.group, {cells, {Order::kNatural, Order::kBitReversed}, {Major::kRow, setup.cell_length}},
            Direction::kForward, matrix);
  return matrix;
}

// A GPU gains little from more multiples than these, and the host would take seconds to make more.
size_t default_table_bytes(StreamSet streams, size_t bases_bytes) {
  constexpr size_t kMultiplesOnGpu = 512;
  constexpr size_t kMultiplesOnHost = 32;
  constexpr size_t kFewestMultiples = 2;
  constexpr size_t kShareOfMemory = 16;
  size_t bytes = bases_bytes * (streams[0]->driver().backend() == Backend::kCuda ? kMultiplesOnGpu : kMultiplesOnHost);
  for (const auto& stream : streams) bytes = std::min(bytes, stream->device().account().capacity() / kShareOfMemory);
  return std::max(bytes, kFewestMultiples * bases_bytes);
}

Multiples tabulate(StreamSet streams, const KzgSetup& setup, const Domain& domain) {
  const TraceRange trace("zks::kzg_key");
  const HostPoints bases = (setup.cell_length != 0 ? fk20_bases : lagrange_bases)(streams, setup, domain);
  return {streams, setup.group, span_of(bases),
          setup.table_bytes != 0 ? setup.table_bytes : default_table_bytes(streams, bases.size())};
}

}  // namespace

KzgKey::KzgKey(StreamSet streams, const KzgSetup& setup)
    : blob_domain_(checked_domain(streams, setup)),
      cell_length_(setup.cell_length),
      multiples_(tabulate(streams, setup, blob_domain_)) {}

}  // namespace zks
