// Bases and multi-scalar multiplication.
#include "ops/msm/msm.hpp"

#include "arguments.hpp"
#include "ops/msm/points.hpp"

using namespace zks;
using namespace zks::ffi;

using BasesHandles = Handles<zks_bases, Bases>;
using PendingHandles = Handles<zks_pending, PendingMsm>;

namespace {

ScalarForm form_of(zks_scalar_form form) { return choice<ScalarForm::kPlain>(form, "form"); }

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
            .scratch_limit = given_.scratch_limit};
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
        choice<Placement::kReplicated>(given.placement, "placement"), given.stride, {}, given.table_bytes};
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

zks_status zks_msm(zks_streams streams, const zks_msm_request* request, void* results, size_t size) {
  return call(
      [&] { msm(streams_of(streams), Request(request).converted(), find_host_span(results, size, "results")); });
}

zks_status zks_msm_start(zks_streams streams, const zks_msm_request* request, zks_pending* pending) {
  return call([&] {
    zks_pending& handle = required(pending, "pending");
    handle = PendingHandles::add(std::make_shared<PendingMsm>(streams_of(streams), Request(request).converted()));
  });
}

zks_status zks_pending_is_done(zks_pending pending, uint32_t* done) {
  return call([&] { required(done, "done") = PendingHandles::get(pending, "pending")->is_done() ? 1 : 0; });
}

zks_status zks_pending_wait(zks_pending pending, void* results, size_t size) {
  return call([&] { PendingHandles::get(pending, "pending")->wait(find_host_span(results, size, "results")); });
}

zks_status zks_pending_destroy(zks_pending pending) {
  return call([&] { PendingHandles::remove(pending, "pending"); });
}

zks_status zks_fixed_base(zks_stream stream, zks_group group, zks_span output, const void* base, size_t size,
                          zks_span scalars, zks_scalar_form form) {
  return call([&] {
    multiply_fixed_base(*stream_of(stream), GroupId{group}, span_of(output, "output"),
                        find_host_span(base, size, "base"), span_of(scalars, "scalars"), form_of(form));
  });
}
