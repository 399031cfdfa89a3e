// Many small MSMs, and the multiples that they keep.
#include "ops/small_msm/small_msm.hpp"

#include "scalar_arguments.hpp"
#include "sharded_arguments.hpp"

using namespace zks;
using namespace zks::ffi;

using MultiplesHandles = Handles<zks_multiples, Multiples>;

zks_status zks_multiples_create(zks_streams streams, zks_group group, zks_span points, size_t table_bytes,
                                zks_multiples* multiples) {
  return call([&] {
    zks_multiples& handle = required(multiples, "multiples");
    handle = MultiplesHandles::add(
        std::make_shared<Multiples>(streams_of(streams), GroupId{group}, span_of(points, "points"), table_bytes));
  });
}

zks_status zks_multiples_destroy(zks_multiples multiples) {
  return call([&] { MultiplesHandles::remove(multiples, "multiples"); });
}

zks_status zks_small_msms(zks_streams streams, const zks_small_msm_request* request) {
  return call([&] {
    const zks_small_msm_request given = read_struct(request, "request");
    const GroupId group{given.group};
    const auto multiples = given.multiples.id != 0 ? MultiplesHandles::get(given.multiples, "multiples") : nullptr;
    const Span points = span_of(given.points, "points");
    const Span results = span_of(given.results, "results");
    ShardedVector scalars = sharded_of(given.scalars, "scalars");
    scalars.check("scalars");
    if (!scalars.is_consecutive()) scalars = consecutive_copy(scalars);
    small_msms(streams_of(streams),
               {.group = group,
                .multiples = multiples.get(),
                .points = {&points, 1},
                .scalars = scalars.shards,
                .form = full_width_form(given.form),
                .batch = count_elements(results, point_bytes(group), "results"),
                .lengths = array(given.lengths, given.length_count, "lengths"),
                .own_bases = choice<ZKS_SHARING_SEPARATE>(given.sharing, "sharing") == ZKS_SHARING_SEPARATE},
               results);
  });
}
