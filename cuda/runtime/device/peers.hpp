// Which devices one device may address directly.
#pragma once

#include <map>
#include <mutex>

#include "driver/driver.hpp"

namespace zks {

enum class PeerUse : uint8_t {
  kDefault,  // as ZKSTREAMS_PEERS says: "on", which is also the default, or "off"
  kOn,       // between the pairs that pass a test
  kOff,      // everything goes through the host
};

// For the whole process, and for calls that start afterwards.
void set_peer_use(PeerUse use);

// Fails if ZKSTREAMS_PEERS has another value.
bool uses_peers();

// Thread-safe.
class Peers {
 public:
  Peers(Driver& driver, int device) : driver_(driver), device_(device) {}

  // The first question about a pair enables its access, and tests it.
  bool includes(int other);

 private:
  Driver& driver_;
  int device_;
  std::mutex mutex_;
  std::map<int, bool> known_;
};

}  // namespace zks
