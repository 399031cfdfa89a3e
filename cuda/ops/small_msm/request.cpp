#include "ops/small_msm/request.hpp"

#include "math/integer.hpp"
#include "ops/small_msm/table.hpp"

namespace zks {
namespace {

size_t count_bases(StreamSet streams, const SmallMsmRequest& request) {
  if (request.multiples == nullptr) {
    check_in_set(streams, request.points[0], "points");
    return count_elements(request.points[0], point_bytes(request.group), "points");
  }
  if (total_bytes(request.points) != 0) fail(Status::kInvalidArgument, "a request takes a table or points, not both");
  if (request.multiples->group() != request.group) {
    fail(Status::kInvalidArgument, "group is ", entry_of(request.group).name, " but the table is of ",
         entry_of(request.multiples->group()).name);
  }
  return request.multiples->size();
}

size_t count_scalars(StreamSet streams, Shards scalars) {
  size_t count = 0;
  for (const Span& span : scalars) {
    count += count_elements(span, sizeof(U256), "scalars");
    check_in_set(streams, span, "scalars");
  }
  return count;
}

}  // namespace

ScalarVectors::ScalarVectors(StreamSet streams, const SmallMsmRequest& request) {
  table_for<SmallMsmTable>(request.group);
  const size_t bases = count_bases(streams, request);
  const size_t scalars = count_scalars(streams, request.scalars);
  if (request.own_bases) check_same_length(scalars, "scalars", bases, "the list of separate bases");

  if (request.lengths.empty()) {
    length_ = request.own_bases ? bases / std::max<size_t>(request.batch, 1) : bases;
    if (scalars != checked_product(length_, request.batch, "the batch's length")) {
      fail(Status::kLengthMismatch, "scalars has length ", scalars, " but ", request.batch, " MSMs of ", length_,
           " bases need ", length_ * request.batch, ": give the lengths if they differ");
    }
    return;
  }
  check_same_length(request.lengths.size(), "lengths", request.batch, "results");
  starts_.push_back(0);
  for (const size_t length : request.lengths) {
    if (length > bases) {
      fail(Status::kLengthMismatch, "lengths[", starts_.size() - 1, "] is ", length, ", but there are ", bases,
           " bases");
    }
    starts_.push_back(starts_.back() + length);
  }
  if (starts_.back() != scalars)
    fail(Status::kLengthMismatch, "scalars has length ", scalars, " but the lengths add up to ", starts_.back());
}

size_t ScalarVectors::longest(Interval msms) const {
  if (starts_.empty()) return length_;
  size_t most = 0;
  for (size_t i = msms.begin; i < msms.end(); ++i) most = std::max(most, of({i, 1}).size);
  return most;
}

std::span<const uint64_t> ScalarVectors::starts(Interval msms) const {
  return starts_.empty() ? std::span<const uint64_t>() : std::span(starts_).subspan(msms.begin, msms.size + 1);
}

}  // namespace zks
