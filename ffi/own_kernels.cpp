// What callers need to run their own kernels.
#include "arguments.hpp"
#include "runtime/append_vector.hpp"
#include "runtime/operation.hpp"
#include "runtime/transfer.hpp"

using namespace zks;
using namespace zks::ffi;

using AppendHandles = Handles<zks_append_vector, AppendVector>;

namespace {

class Declared {
 public:
  Declared(const Stream& stream, std::span<const zks_access> declared) {
    if (DryRun::active() != nullptr) fail(Status::kUnsupported, "a caller's own work cannot be part of a dry run");
    spans_.reserve(declared.size());
    for (const zks_access& access : declared) {
      const Span& span = spans_.emplace_back(span_of(access.span, "an access"));
      if (reach(stream.device(), span) != Reach::kPeer) check_kernel_operand(stream, span, 1, "an access");
      accesses_.push_back({span, choice<Mode::kWrite>(access.mode, "an access's mode")});
    }
  }

  std::span<const Access> accesses() const { return accesses_; }

 private:
  std::vector<Span> spans_;
  std::vector<Access> accesses_;
};

}  // namespace

zks_status zks_work_begin(zks_stream stream, const zks_access* accesses, size_t count) {
  return call([&] {
    const std::shared_ptr<Stream> on = stream_of(stream);
    acquire(*on, Declared(*on, array(accesses, count, "accesses")).accesses(), Length::kLong);
    on->driver().begin_foreign_work(on->ref());
  });
}

zks_status zks_work_end(zks_stream stream, const zks_access* accesses, size_t count) {
  return call([&] {
    const std::shared_ptr<Stream> on = stream_of(stream);
    on->driver().end_foreign_work();
    record(*on, Declared(*on, array(accesses, count, "accesses")).accesses());
  });
}

zks_status zks_append_vector_create(zks_stream stream, size_t capacity, size_t item_bytes, zks_append_vector* vector,
                                    zks_append_view* view, zks_span* whole) {
  return call([&] {
    zks_append_vector& handle = required(vector, "vector");
    auto made = std::make_shared<AppendVector>(*stream_of(stream), capacity, item_bytes);
    required(view, "view") = {made->items().address(), capacity, made->counter().as<uint64_t>()};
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
