// Random calls on streams, events, memory and collectives.
#include "abi/calls/caller.hpp"

namespace zks::test {

void Caller::streams() {
  zks_stream made[3] = {};
  const size_t count = 1 + a_.below(3);
  const auto create = [&] {
    const auto* ordinals =
        a_.list<int32_t>(count, [&] { return a_.below(16) != 0 ? target_.ordinals[a_.below(2)] : -1; });
    if (CALL(zks_streams_create, target_.backend, ordinals, count, made)) keep_streams(made, count);
  };
  if (a_.streams.size() < 2) return create();
  any({[&] {
         if (CALL(zks_stream_share, a_.stream(), made)) keep(a_.streams, made[0].id);
       },
       [&] {
         const zks_streams models = a_.stream_list();
         if (CALL(zks_streams_create_like, models, made)) keep_streams(made, models.count);
       },
       [&] { CALL(zks_host_threads, a_.pointer<size_t>()); }, [&] { CALL(zks_set_peer_use, a_.one_of(3)); },
       [&] { destroy("zks_stream_destroy", a_.streams, zks_stream_destroy); },
       [&] { CALL(zks_gpu_count, a_.pointer<size_t>()); },
       [&] {
         CALL(zks_stream_describe, a_.stream(), a_.pointer<zks_backend>(), a_.pointer<int32_t>(), a_.pointer<void*>());
       },
       [&] { CALL(zks_streams_synchronize, a_.stream_list()); },
       [&] { CALL(zks_streams_wait, a_.stream_list(), a_.stream_list()); },
       [&] { CALL(zks_active_count, a_.number(), a_.number(), a_.number(), a_.pointer<size_t>()); },
       [&] { CALL(zks_shard_length, a_.number(), a_.number(), a_.number(), a_.pointer<size_t>()); },
       [&] { CALL(zks_device_describe, a_.stream(), a_.sized<zks_device_properties>()); }});
}

void Caller::events() {
  const auto event = [&] { return a_.handle<zks_event>(events_); };
  zks_event made{};
  any({[&] {
         if (CALL(zks_event_record, a_.stream(), &made)) keep(events_, made.id);
       },
       [&] { destroy("zks_event_destroy", events_, zks_event_destroy); },
       [&] { CALL(zks_event_is_done, event(), a_.pointer<uint32_t>()); }, [&] { CALL(zks_event_synchronize, event()); },
       [&] { CALL(zks_event_elapsed_ms, event(), event(), a_.pointer<float>()); },
       [&] { CALL(zks_stream_wait_event, a_.stream(), event()); }});
}

void Caller::buffers() {
  zks_buffer made{};
  zks_span memory{nullptr, some_bytes(), ZKS_MEMORY_LIBRARY};
  const auto create = [&] {
    if (CALL(zks_buffer_create, a_.stream(), a_.one_of(3), memory.bytes, &made, &memory.address))
      keep(buffers_, made.id, memory);
  };
  any({create, create,
       [&] {
         memory = {a_.below(8) != 0 ? lent_memory() : nullptr, kLargest, ZKS_MEMORY_LIBRARY};
         if (CALL(zks_buffer_pin, a_.stream(), memory.address, memory.bytes, &made)) keep(buffers_, made.id, memory);
       },
       [&] { destroy("zks_buffer_destroy", buffers_, zks_buffer_destroy); },
       [&] { CALL(zks_copy, a_.below(2) == 0 ? a_.stream() : zks_stream{}, a_.span(), a_.span()); },
       [&] { CALL(zks_fill, a_.stream(), a_.span(), a_.below(256)); },
       [&] { CALL(zks_prefetch, a_.stream(), a_.span(), a_.one_of(2)); },
       [&] { CALL(zks_host_access, a_.span(), a_.one_of(2)); },
       [&] {
         if (CALL(zks_make_available, a_.stream(), a_.span(), &made, &memory) && made.id != 0)
           keep(buffers_, made.id, memory);
       },
       [&] { CALL(zks_span_reach, a_.stream(), a_.span(), a_.pointer<zks_reach>()); }});
}

void Caller::memory() {
  size_t peaks[3] = {};
  const auto end_dry_run = [&] { CALL(zks_dry_run_end, a_.stream_list(), peaks); };
  any({[&] { CALL(zks_memory_describe, a_.stream(), a_.sized<zks_memory_usage>()); },
       [&] { CALL(zks_memory_set_limit, a_.stream(), a_.below(4) != 0 ? SIZE_MAX : a_.below(256) << 10); },
       [&] { CALL(zks_memory_reset_peak, a_.stream()); }, [&] { CALL(zks_memory_trim, a_.stream()); },
       [&] { CALL(zks_set_wiping, a_.one_of(2)); }, [&] { CALL(zks_dry_run_is_active, a_.pointer<uint32_t>()); },
       [&] { judge("zks_dry_run_begin", zks_dry_run_begin()); }, end_dry_run, end_dry_run, end_dry_run});
}

void Caller::rehearsals() {
  const auto create = [&] {
    const zks_streams models = a_.stream_list();
    zks_stream stand_ins[3] = {};
    zks_rehearsal made{};
    if (!CALL(zks_rehearsal_create, models, stand_ins, &made)) return;
    keep(rehearsals_, made.id);
    // Mostly not, since a list that mixes them with real streams is refused.
    if (a_.below(32) == 0) return keep_streams(stand_ins, models.count);
    for (size_t i = 0; i < models.count; ++i) require(zks_stream_destroy(stand_ins[i]) == ZKS_OK, "no stand-in");
  };
  any({create, [&] { destroy("zks_rehearsal_destroy", rehearsals_, zks_rehearsal_destroy); },
       [&] { CALL(zks_rehearsal_peak, a_.handle<zks_rehearsal>(rehearsals_), a_.stream(), a_.pointer<size_t>()); },
       [&] { CALL(zks_stream_is_rehearsed, a_.stream(), a_.pointer<uint32_t>()); }});
}

void Caller::segments() {
  const auto segment = [&] { return a_.handle<zks_segment>(segments_); };
  const auto create = [&] {
    const zks_streams members = a_.stream_list();
    const auto* parts = a_.list<zks_segment_part>(3, [&] {
      const bool adopts = target_.adopts_host_memory && a_.below(4) == 0;
      return adopts ? zks_segment_part{kLargest, lent_memory()} : zks_segment_part{some_bytes(), nullptr};
    });
    zks_segment made{};
    zks_span contents{};
    if (!CALL(zks_segment_create, members, parts, &made)) return;
    require(zks_segment_contents(made, 0, &contents) == ZKS_OK, "a new segment has no contents");
    keep(segments_, made.id, contents);
  };
  const void* inside = a_.memory.empty() ? nullptr : a_.memory[a_.below(a_.memory.size())].second.address;
  any({create, [&] { destroy("zks_segment_destroy", segments_, zks_segment_destroy); },
       [&] { CALL(zks_segment_contents, segment(), a_.number(), a_.pointer<zks_span>()); },
       [&] { CALL(zks_segment_allocate, segment(), a_.number(), a_.number(), a_.number(), a_.pointer<void*>()); },
       [&] {
         CALL(zks_segment_resolve, segment(), a_.number(), a_.number(), a_.number(), a_.pointer<void*>(),
              a_.pointer<int32_t>());
       },
       [&] { CALL(zks_segment_locate, segment(), inside, a_.pointer<size_t>(), a_.pointer<size_t>()); }});
}

void Caller::collectives() {
  const auto list = [&] { return a_.handle<zks_index_list>(lists_); };
  const auto create_list = [&] {
    size_t next = a_.below(8) != 0 ? 0 : a_.number();
    const auto* indexes = a_.list<size_t>(32, [&] { return next++; });
    zks_index_list made{};
    if (CALL(zks_index_list_create, indexes, 32, a_.below(2) == 0 ? 32 : a_.number(), a_.one_of(2), &made))
      keep(lists_, made.id);
  };
  // The usual span then has as many items as a list.
  const size_t item_bytes = a_.below(4) != 0 ? kUsual / 32 : a_.number();
  any({create_list, [&] { destroy("zks_index_list_destroy", lists_, zks_index_list_destroy); },
       [&] { CALL(zks_scatter, a_.spans(), a_.span(), a_.number(), a_.one_of(2)); },
       [&] { CALL(zks_gather, a_.span(), a_.spans(), a_.number(), a_.one_of(2)); },
       [&] { CALL(zks_broadcast, a_.spans(), a_.span()); }, [&] { CALL(zks_all_gather, a_.spans(), a_.spans()); },
       [&] { CALL(zks_all_to_all, a_.spans(), a_.spans()); },
       [&] { CALL(zks_scatter_indexed, a_.spans(), a_.span(), item_bytes, list()); },
       [&] { CALL(zks_gather_indexed, a_.span(), a_.spans(), item_bytes, list()); }});
}

void Caller::own_work() {
  const auto vector = [&] { return a_.handle<zks_append_vector>(append_vectors_); };
  any({[&] {
         const auto* accesses = a_.list<zks_access>(2, [&] { return zks_access{a_.span(), a_.one_of(2)}; });
         zks_work made{};
         // Ended before anything else, since the work keeps its memory alive.
         if (CALL(zks_work_begin, a_.stream(), accesses, 2, &made))
           require(CALL(zks_work_end, made), "work did not end");
       },
       [&] { CALL(zks_work_end, a_.handle<zks_work>({})); },
       [&] {
         zks_append_vector made{};
         zks_span whole{};
         if (CALL(zks_append_vector_create, a_.stream(), a_.number(), a_.below(64), &made,
                  a_.pointer<zks_append_view>(), &whole))
           keep(append_vectors_, made.id, whole);
       },
       [&] { destroy("zks_append_vector_destroy", append_vectors_, zks_append_vector_destroy); },
       [&] { CALL(zks_append_vector_clear, vector()); },
       [&] { CALL(zks_append_vector_length, vector(), a_.one_of(3), a_.pointer<size_t>(), a_.pointer<size_t>()); }});
}

}  // namespace zks::test
