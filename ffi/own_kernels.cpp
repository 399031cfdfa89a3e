// What callers need to run their own kernels.
#include "arguments.hpp"
#include "runtime/memory/foreign_work.hpp"
#include "runtime/transfer/append_vector.hpp"
#include "runtime/transfer/transfer.hpp"

using namespace zks;
using namespace zks::ffi;

using AppendHandles = Handles<zks_append_vector, AppendVector>;

using WorkHandles = Handles<zks_work, ForeignWork>;

zks_status zks_work_begin(zks_stream stream, const zks_access* accesses, size_t count, zks_work* work) {
  return call([&] {
    zks_work& handle = required(work, "work");
    std::vector<Access> declared;
    for (const zks_access& access : array(accesses, count, "accesses")) {
      declared.push_back({span_of(access.span, "an access"), choice<Mode::kWrite>(access.mode, "an access's mode")});
    }
    handle = WorkHandles::add(std::make_shared<ForeignWork>(*stream_of(stream), std::move(declared)));
  });
}

zks_status zks_work_end(zks_work work) {
  return call([&] {
    WorkHandles::get(work, "work")->check_thread();
    WorkHandles::remove(work, "work");
  });
}

zks_status zks_append_vector_create(zks_stream stream, size_t capacity, size_t item_bytes, zks_append_vector* vector,
                                    zks_append_view* view, zks_span* whole) {
  return call([&] {
    zks_append_vector& handle = required(vector, "vector");
    auto made = std::make_shared<AppendVector>(*stream_of(stream), capacity, item_bytes);
    required(view, "view") = {made->items().address(), capacity,
                              reinterpret_cast<uint64_t*>(made->counter().address())};
    required(whole, "whole") = to_abi(made->whole());
    handle = AppendHandles::add(std::move(made));
  });
}

zks_status zks_append_vector_destroy(zks_append_vector vector) {
  return call([&] { AppendHandles::remove(vector, "vector"); });
}

zks_status zks_append_vector_clear(zks_append_vector vector) {
  return call([&] { AppendHandles::get(vector, "vector")->clear(); });
}

zks_status zks_append_vector_length(zks_append_vector vector, zks_length_query query, size_t* stored, size_t* dropped) {
  return call([&] {
    const std::shared_ptr<AppendVector> owner = AppendHandles::get(vector, "vector");
    choice<ZKS_LENGTH_KNOWN>(query, "query");
    const size_t length = query == ZKS_LENGTH_WAIT ? owner->length() : owner->known_length();
    required(stored, "stored") = std::min(length, owner->capacity());
    required(dropped, "dropped") = length - *stored;
    if (query == ZKS_LENGTH_REQUEST) owner->request_length();
  });
}
