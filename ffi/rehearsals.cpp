// Rehearsals, and the deprecated dry run of a thread.
#include "arguments.hpp"

using namespace zks;
using namespace zks::ffi;

using RehearsalHandles = Handles<zks_rehearsal, Rehearsal>;

zks_status zks_rehearsal_create(zks_streams streams, zks_stream* stand_ins, zks_rehearsal* rehearsal) {
  return call([&] {
    zks_rehearsal& handle = required(rehearsal, "rehearsal");
    const CudaStreams members = streams_of(streams);
    const std::span<zks_stream> handles = array(stand_ins, members.size(), "stand_ins");
    const auto made = std::make_shared<Rehearsal>();
    std::ranges::transform(create_streams_like(members, made), handles.begin(), StreamHandles::add);
    handle = RehearsalHandles::add(made);
  });
}

zks_status zks_rehearsal_peak(zks_rehearsal rehearsal, zks_stream stream, size_t* bytes) {
  return call([&] {
    required(bytes, "bytes") = RehearsalHandles::get(rehearsal, "rehearsal")->peak(stream_of(stream)->device());
  });
}

zks_status zks_rehearsal_destroy(zks_rehearsal rehearsal) {
  return call([&] { RehearsalHandles::remove(rehearsal, "rehearsal")->end(); });
}

zks_status zks_stream_is_rehearsed(zks_stream stream, uint32_t* rehearsed) {
  return call([&] {
    const bool is_rehearsed = stream_of(stream)->own_rehearsal() || Rehearsal::of_this_thread() != nullptr;
    required(rehearsed, "rehearsed") = is_rehearsed ? 1 : 0;
  });
}

zks_status zks_dry_run_is_active(uint32_t* active) {
  return pure_call([&] { required(active, "active") = Rehearsal::of_this_thread() != nullptr ? 1 : 0; });
}

zks_status zks_dry_run_begin() { return call(Rehearsal::begin_on_this_thread); }

zks_status zks_dry_run_end(zks_streams streams, size_t* peaks) {
  return call([&] {
    const std::shared_ptr<Rehearsal> ended = Rehearsal::end_on_this_thread();
    std::ranges::transform(streams_of(streams), array(peaks, streams.count, "peaks").begin(),
                           [&](const auto& stream) { return ended->peak(stream->device()); });
  });
}
