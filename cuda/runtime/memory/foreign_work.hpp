// The stretch in which a caller puts work of its own on a stream.
#pragma once

#include <thread>
#include <vector>

#include "runtime/memory/operation.hpp"

namespace zks {

// Making it orders the stream after conflicting work, and destroying it records the accesses.
class ForeignWork {
 public:
  ForeignWork(Stream& stream, std::vector<Access> accesses);
  ForeignWork(const ForeignWork&) = delete;
  ForeignWork& operator=(const ForeignWork&) = delete;
  ~ForeignWork();

  // Fails on another thread than the one that began it, whose current device it has yet to restore.
  void check_thread() const;

 private:
  std::shared_ptr<Stream> stream_;
  std::vector<Access> accesses_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace zks
