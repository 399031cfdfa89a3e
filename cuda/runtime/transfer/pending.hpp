// Results that devices are still working on.
#pragma once

#include "runtime/device/notifier.hpp"
#include "runtime/memory/span.hpp"

namespace zks {

// It holds nothing of the caller's, so it may be dropped at any time.
class Pending {
 public:
  Pending() = default;
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;
  virtual ~Pending() = default;

  bool is_done() const;
  // As notify_when_done.
  void notify(std::function<void()> callback) const;

  // `out` is ordinary host memory for the results.
  virtual void wait(const Span& out) const = 0;

 protected:
  // Where the devices leave their parts.
  virtual std::vector<Span> parts() const = 0;

  // Waits for one part, but not for the work that its stream has been given since.
  static void fetch(const Span& out, const Span& part);
};

// Some memory on its way to the host, as it was when this was made.
class PendingDownload final : public Pending {
 public:
  explicit PendingDownload(const Span& source);

  void wait(const Span& out) const override { fetch(out, snapshot_); }

 private:
  std::vector<Span> parts() const override { return snapshot_.empty() ? std::vector<Span>() : std::vector{snapshot_}; }

  Span snapshot_;
};

}  // namespace zks
