// Streams, devices and events.
#include <cstdio>

#include "distribute/partition.hpp"
#include "pending.hpp"
#include "runtime/platform.hpp"

using namespace zks;
using namespace zks::ffi;

using EventHandles = Handles<zks_event, Event>;

namespace {

void add_streams_like(zks_streams models, std::optional<Priority> priority, zks_stream* streams) {
  const CudaStreams members = streams_of(models, "models");
  const std::span<zks_stream> handles = array(streams, members.size(), "streams");
  std::ranges::transform(create_streams_like(members, members[0]->own_rehearsal(), priority), handles.begin(),
                         StreamHandles::add);
}

}  // namespace

zks_status zks_gpu_count(size_t* count) {
  return call([&] { required(count, "count") = visible_gpu_count(); });
}

zks_status zks_streams_create(zks_backend backend, const int32_t* ordinals, size_t count, zks_stream* streams) {
  return call([&] {
    const std::span<zks_stream> handles = array(streams, count, "streams");
    Platform& platform = Platform::of(choice<Backend::kCuda>(backend, "backend"));
    std::ranges::transform(create_streams(platform, array(ordinals, count, "ordinals")), handles.begin(),
                           StreamHandles::add);
  });
}

zks_status zks_streams_create_like(zks_streams models, zks_stream* streams) {
  return call([&] { add_streams_like(models, {}, streams); });
}

zks_status zks_streams_create_with_priority(zks_streams models, zks_priority priority, zks_stream* streams) {
  return call([&] { add_streams_like(models, choice<Priority::kHigh>(priority, "priority"), streams); });
}

zks_status zks_stream_adopt(int32_t ordinal, void* cuda_stream, zks_stream* stream) {
  return call([&] {
    zks_stream& handle = required(stream, "stream");
    // The default stream goes by its other name, cudaStreamLegacy, because a null one stands for the CPU backend.
    void* native = cuda_stream != nullptr ? cuda_stream : reinterpret_cast<void*>(1);
    handle = StreamHandles::add(Stream::adopt(Platform::of(Backend::kCuda).device(ordinal), native));
  });
}

zks_status zks_stream_share(zks_stream stream, zks_stream* shared) {
  return call([&] {
    zks_stream& handle = required(shared, "shared");
    handle = StreamHandles::add(stream_of(stream));
  });
}

zks_status zks_stream_destroy(zks_stream stream) {
  return call([&] { StreamHandles::remove(stream, "stream"); });
}

zks_status zks_stream_describe(zks_stream stream, zks_backend* backend, int32_t* ordinal, void** cuda_stream) {
  return pure_call([&] {
    check_not_forked();
    const Launch launch = stream_of(stream)->launch_info();
    required(backend, "backend") = static_cast<zks_backend>(launch.backend);
    required(ordinal, "ordinal") = stream_of(stream)->device().ordinal();
    required(cuda_stream, "cuda_stream") = launch.backend == Backend::kCuda ? launch.stream : nullptr;
  });
}

zks_status zks_streams_synchronize(zks_streams streams) {
  return call([&] {
    for (const auto& stream : streams_of(streams)) stream->synchronize();
  });
}

zks_status zks_streams_wait(zks_streams waiters, zks_streams sources) {
  return call([&] { wait_for_all(streams_of(waiters, "waiters"), streams_of(sources, "sources")); });
}

zks_status zks_active_count(size_t available, size_t items, size_t per_gpu, size_t* count) {
  return pure_call([&] { required(count, "count") = active_count(available, items, per_gpu); });
}

zks_status zks_shard_length(size_t items, size_t shards, size_t index, size_t* length) {
  return pure_call([&] {
    if (index >= shards) fail(Status::kInvalidArgument, "index ", index, " is not below ", shards, " shards");
    required(length, "length") = even_shard(items, shards, index).size;
  });
}

zks_status zks_device_describe(zks_stream stream, zks_device_properties* properties) {
  return call([&] {
    const DeviceProperties& from = stream_of(stream)->device().properties();
    zks_device_properties to{};
    std::snprintf(to.name, sizeof(to.name), "%s", from.name.c_str());
    to.memory_bytes = from.memory_bytes;
    to.shared_memory_per_block = from.shared_memory_per_block;
    to.l2_bytes = from.l2_bytes;
    to.multiprocessors = from.multiprocessors;
    to.clock_khz = from.clock_khz;
    to.compute_capability = from.compute_capability;
    to.concurrent_managed_access = from.concurrent_managed_access ? 1 : 0;
    write_struct(properties, "properties", to);
  });
}

zks_status zks_host_threads(size_t* count) {
  return pure_call([&] { required(count, "count") = host_threads(); });
}

zks_status zks_cap_host_threads(size_t most) {
  return pure_call([&] { cap_host_threads(most); });
}

zks_status zks_set_peer_use(zks_peer_use use) {
  return pure_call([&] { set_peer_use(choice<PeerUse::kOff>(use, "use")); });
}

zks_status zks_event_record(zks_stream stream, zks_event* event) {
  return call([&] {
    zks_event& handle = required(event, "event");
    handle = EventHandles::add(stream_of(stream)->record_timed_event());
  });
}

zks_status zks_event_destroy(zks_event event) {
  return call([&] { EventHandles::remove(event, "event"); });
}

zks_status zks_event_is_done(zks_event event, uint32_t* done) {
  return call([&] { required(done, "done") = EventHandles::get(event, "event")->is_done() ? 1 : 0; });
}

zks_status zks_event_synchronize(zks_event event) {
  return call([&] { EventHandles::get(event, "event")->synchronize(); });
}

zks_status zks_event_notify(zks_event event, zks_callback callback, void* context) {
  return call([&] { notify_when_done({EventHandles::get(event, "event")}, callback_of(callback, context)); });
}

zks_status zks_event_elapsed_ms(zks_event start, zks_event end, float* ms) {
  return call(
      [&] { required(ms, "ms") = EventHandles::get(end, "end")->ms_since(*EventHandles::get(start, "start")); });
}

zks_status zks_stream_wait_event(zks_stream stream, zks_event event) {
  return call([&] { stream_of(stream)->wait_for(*EventHandles::get(event, "event")); });
}
