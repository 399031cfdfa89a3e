// Collectives and index lists.
#include "arguments.hpp"
#include "distribute/indexed.hpp"

using namespace zks;
using namespace zks::ffi;

using ListHandles = Handles<zks_index_list, IndexList>;

zks_status zks_scatter(zks_spans shards, zks_span source, size_t item_bytes, zks_distribution distribution) {
  return call([&] {
    scatter(span_of(source, "source"), {item_bytes, choice<Distribution::kCyclic>(distribution, "distribution")},
            spans_of(shards, "shards"));
  });
}

zks_status zks_gather(zks_span destination, zks_spans shards, size_t item_bytes, zks_distribution distribution) {
  return call([&] {
    gather(spans_of(shards, "shards"), {item_bytes, choice<Distribution::kCyclic>(distribution, "distribution")},
           span_of(destination, "destination"));
  });
}

zks_status zks_broadcast(zks_spans replicas, zks_span source) {
  return call([&] { broadcast(span_of(source, "source"), spans_of(replicas, "replicas")); });
}

zks_status zks_all_gather(zks_spans replicas, zks_spans shards) {
  return call([&] { all_gather(spans_of(shards, "shards"), spans_of(replicas, "replicas")); });
}

zks_status zks_all_to_all(zks_spans destinations, zks_spans sources) {
  return call([&] { all_to_all(spans_of(sources, "sources"), spans_of(destinations, "destinations")); });
}

zks_status zks_all_to_all_uneven(zks_spans destinations, zks_spans sources, const size_t* block_bytes) {
  return call([&] {
    const size_t pairs = checked_product(sources.count, sources.count, "the number of blocks");
    all_to_all(spans_of(sources, "sources"), spans_of(destinations, "destinations"),
               array(block_bytes, pairs, "block_bytes"));
  });
}

zks_status zks_index_list_create(const size_t* indexes, size_t count, size_t bound, zks_index_role role,
                                 zks_index_list* list) {
  return call([&] {
    zks_index_list& handle = required(list, "list");
    handle = ListHandles::add(std::make_shared<IndexList>(array(indexes, count, "indexes"), bound,
                                                          choice<IndexList::Role::kDestinations>(role, "role")));
  });
}

zks_status zks_index_list_destroy(zks_index_list list) {
  return call([&] { ListHandles::remove(list, "list"); });
}

zks_status zks_scatter_indexed(zks_spans shards, zks_span source, size_t item_bytes, zks_index_list list) {
  return call([&] {
    scatter_indexed(span_of(source, "source"), *ListHandles::get(list, "list"), item_bytes, spans_of(shards, "shards"));
  });
}

zks_status zks_gather_indexed(zks_span destination, zks_spans shards, size_t item_bytes, zks_index_list list) {
  return call([&] {
    gather_indexed(spans_of(shards, "shards"), *ListHandles::get(list, "list"), item_bytes,
                   span_of(destination, "destination"));
  });
}
