#include "runtime/memory/foreign_work.hpp"

namespace zks {

ForeignWork::ForeignWork(Stream& stream, std::vector<std::pair<Span, Mode>> declared)
    : stream_(stream.shared_from_this()), declared_(std::move(declared)) {
  if (stream.is_rehearsed()) fail(Status::kUnsupported, "a caller's own work cannot be part of a dry run");
  for (const auto& [span, mode] : declared_) {
    if (reach(stream.device(), span) != Reach::kPeer) check_kernel_operand(stream, span, 1, "an access");
    accesses_.push_back({span, mode});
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
