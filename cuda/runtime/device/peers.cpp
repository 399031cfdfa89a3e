#include "runtime/device/peers.hpp"

#include <atomic>
#include <cstdlib>
#include <string_view>

#include "driver/peer_probe.hpp"

namespace zks {
namespace {

std::atomic<PeerUse> peer_use = PeerUse::kDefault;

bool environment_allows_peers() {
  const char* setting = std::getenv("ZKSTREAMS_PEERS");  // NOLINT(concurrency-mt-unsafe): nothing here sets any.
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty() || text == "on" || text == "1") return true;
  if (text == "off" || text == "0") return false;
  fail(Status::kInvalidArgument, "ZKSTREAMS_PEERS is \"", text, "\", but should be on or off");
}

}  // namespace

void set_peer_use(PeerUse use) { peer_use = use; }

bool uses_peers() {
  static const bool by_default = environment_allows_peers();
  const PeerUse use = peer_use;
  return use == PeerUse::kDefault ? by_default : use == PeerUse::kOn;
}

bool Peers::includes(int other) {
  if (!uses_peers()) return false;
  const std::lock_guard lock(mutex_);
  if (const auto known = known_.find(other); known != known_.end()) return known->second;
  try {
    const PeerAccess access = driver_.enable_peer_access(device_, other);
    const bool works =
        access == PeerAccess::kClaimed ? peer_access_works(driver_, device_, other) : access == PeerAccess::kCertain;
    return known_[other] = works;
  } catch (const Error& error) {
    // A device with no room for the test is no peer until it has.
    if (error.status() != Status::kOutOfMemory) throw;
    return false;
  }
}

}  // namespace zks
