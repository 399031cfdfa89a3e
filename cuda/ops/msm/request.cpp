#include "ops/msm/request.hpp"

namespace zks {
namespace {

// Gives points that are not resident their range.
void check_points(MsmRequest& request) {
  const size_t count = count_elements(request.points, point_bytes(request.group), "points");
  if (request.bases != nullptr) {
    if (count > 0 || request.own_bases)
      fail(Status::kInvalidArgument, "resident bases go with neither points nor separate bases");
    if (request.bases->group() != request.group) {
      fail(Status::kInvalidArgument, "group is ", static_cast<uint32_t>(request.group), " but the bases are of group ",
           static_cast<uint32_t>(request.bases->group()));
    }
    return;
  }
  if (request.range.begin != 0 || request.range.size != 0)
    fail(Status::kInvalidArgument, "a range needs resident bases");
  const size_t vectors = request.own_bases ? request.batch : 1;
  request.range.size = vectors != 0 ? count / vectors : 0;
  if (request.range.size * vectors != count) {
    fail(Status::kLengthMismatch, "points has length ", count, ", which does not divide among ", vectors, " MSMs");
  }
}

void check_request(StreamSet streams, const MsmRequest& request) {
  const size_t length = request.range.size;
  if (request.bases != nullptr) {
    const size_t size = request.bases->size();
    if (request.range.begin > size || length > size - request.range.begin) {
      fail(Status::kLengthMismatch, length, " bases from index ", request.range.begin, " are out of range for ", size);
    }
  }
  size_t scalars = 0;
  for (const Span& span : request.scalars) {
    scalars += count_elements(span, request.width.bytes, "scalars");
    check_in_set(streams, span, "scalars");
  }
  check_in_set(streams, request.points, "points");
  if (request.batch == 1) check_same_length(scalars, "scalars", length, "bases");
  if (scalars != checked_product(length, request.batch, "the batch's length")) {
    fail(Status::kLengthMismatch, "scalars has length ", scalars, " but ", request.batch, " MSMs of ", length,
         " bases need ", length * request.batch);
  }
  checked_product(request.batch, 2 * point_bytes(request.group), "the batch's results");
}

}  // namespace

MsmRequest checked_request(StreamSet streams, MsmRequest request) {
  check_points(request);
  check_request(streams, request);
  return request;
}

void check_results(GroupId group, size_t batch, const Span& results) {
  check_same_length(count_elements(results, point_bytes(group), "results"), "results", batch, "the batch");
}

}  // namespace zks
