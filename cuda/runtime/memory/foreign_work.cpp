#include "runtime/memory/foreign_work.hpp"

namespace zks {

ForeignWork::ForeignWork(Stream& stream, std::vector<Access> accesses)
    : stream_(stream.shared_from_this()), accesses_(std::move(accesses)) {
  if (stream.is_rehearsed()) fail(Status::kUnsupported, "a caller's own work cannot be part of a dry run");
  for (const Access& access : accesses_) {
    if (reach(stream.device(), access.span) != Reach::kPeer) check_kernel_operand(stream, access.span, 1, "an access");
  }
  acquire(stream, accesses_, Length::kLong);
  stream.driver().begin_foreign_work(stream.ref());
}

ForeignWork::~ForeignWork() {
  succeeds([&] { stream_->driver().end_foreign_work(); });
  record(*stream_, accesses_);
}

void ForeignWork::check_thread() const {
  if (std::this_thread::get_id() != thread_) fail(Status::kInvalidArgument, "work was begun on another thread");
}

}  // namespace zks
