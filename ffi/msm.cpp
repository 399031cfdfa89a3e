// Bases and multi-scalar multiplication.
#include "ops/msm/msm.hpp"

#include "ops/msm/points.hpp"
#include "pending.hpp"
#include "scalar_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

using BasesHandles = Handles<zks_bases, Bases>;

namespace {

// A request in the backend's types, with what it borrows.
class Request {
 public:
  explicit Request(const zks_msm_request* request)
      : given_(read_struct(request, "request")),
        bases_(given_.bases.id != 0 ? BasesHandles::get(given_.bases, "bases") : nullptr),
        scalars_(spans_of(given_.scalars, "scalars")) {}

  MsmRequest converted() const {
    return {.group = GroupId{given_.group},
            .bases = bases_.get(),
            .range = {given_.first, given_.length},
            .points = span_of(given_.points, "points"),
            .scalars = scalars_,
            .form = form_of(given_.form),
            .batch = given_.batch,
            .own_bases = choice<ZKS_SHARING_SEPARATE>(given_.sharing, "sharing") == ZKS_SHARING_SEPARATE,
            .scratch_limit = given_.scratch_limit,
            .width = width_of(given_.form)};
  }

 private:
  zks_msm_request given_;
  std::shared_ptr<Bases> bases_;
  std::vector<Span> scalars_;
};

}  // namespace

zks_status zks_bases_create(zks_streams streams, zks_group group, zks_span points, const zks_bases_options* options,
                            zks_bases* bases) {
  return call([&] {
    zks_bases& handle = required(bases, "bases");
    const zks_bases_options given = options != nullptr ? read_struct(options, "options") : zks_bases_options{};
    BasesOptions converted{
        choice<Placement::kCyclic>(given.placement, "placement"), given.stride, {}, given.table_bytes};
    if (given.infinity_offset != 0) converted.infinity_offset = given.infinity_offset;
    handle = BasesHandles::add(
        std::make_shared<Bases>(streams_of(streams), GroupId{group}, span_of(points, "points"), converted));
  });
}

zks_status zks_bases_destroy(zks_bases bases) {
  return call([&] { BasesHandles::remove(bases, "bases"); });
}

zks_status zks_bases_validate(zks_bases bases) {
  return call([&] { BasesHandles::get(bases, "bases")->validate(); });
}

zks_status zks_bases_runs(zks_bases bases, size_t* runs, size_t count) {
  return call([&] {
    const std::shared_ptr<Bases> found = BasesHandles::get(bases, "bases");
    check_same_length(count, "runs", found->runs().size(), "the set that the bases were made on");
    std::ranges::copy(found->runs(), array(runs, count, "runs").begin());
  });
}

zks_status zks_msm(zks_streams streams, const zks_msm_request* request, void* results, size_t size) {
  return call(
      [&] { msm(streams_of(streams), Request(request).converted(), find_host_span(results, size, "results")); });
}

zks_status zks_msm_start(zks_streams streams, const zks_msm_request* request, zks_pending* pending) {
  return zks_msm_start_sharded(streams, request, nullptr, pending);
}

zks_status zks_msm_start_sharded(zks_streams streams, const zks_msm_request* request, const size_t* run_bytes,
                                 zks_pending* pending) {
  return call([&] {
    zks_pending& handle = required(pending, "pending");
    const Request given(request);
    MsmRequest converted = given.converted();
    if (run_bytes != nullptr) converted.scalar_runs = array(run_bytes, converted.scalars.size(), "run_bytes");
    handle = PendingHandles::add(std::make_shared<PendingMsm>(streams_of(streams), converted));
  });
}

zks_status zks_fixed_base(zks_stream stream, zks_group group, zks_span output, const void* base, size_t size,
                          zks_span scalars, zks_scalar_form form) {
  return call([&] {
    multiply_fixed_base(*stream_of(stream), GroupId{group}, span_of(output, "output"),
                        find_host_span(base, size, "base"), span_of(scalars, "scalars"), full_width_form(form));
  });
}
