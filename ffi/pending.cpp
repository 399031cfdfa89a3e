// Results that are still on their way.
#include "pending.hpp"

using namespace zks;
using namespace zks::ffi;

zks_status zks_download_start(zks_span source, zks_pending* pending) {
  return call([&] {
    zks_pending& handle = required(pending, "pending");
    handle = PendingHandles::add(std::make_shared<PendingDownload>(span_of(source, "source")));
  });
}

zks_status zks_pending_is_done(zks_pending pending, uint32_t* done) {
  return call([&] { required(done, "done") = PendingHandles::get(pending, "pending")->is_done() ? 1 : 0; });
}

zks_status zks_pending_notify(zks_pending pending, zks_callback callback, void* context) {
  return call([&] { PendingHandles::get(pending, "pending")->notify(callback_of(callback, context)); });
}

zks_status zks_pending_wait(zks_pending pending, void* results, size_t size) {
  return call([&] { PendingHandles::get(pending, "pending")->wait(find_host_span(results, size, "results")); });
}

zks_status zks_pending_destroy(zks_pending pending) {
  return call([&] { PendingHandles::remove(pending, "pending"); });
}
