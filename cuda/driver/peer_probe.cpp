#include "driver/peer_probe.hpp"

#include <cstring>
#include <random>

namespace zks {
namespace {

enum Way : uint8_t { kPlainCopy, kCopyOfRows, kKernel, kWays };

// Large enough for the copy engines, which very small copies bypass.
constexpr size_t kBytesPerWay = 64 << 10;
constexpr size_t kBytes = kWays * kBytesPerWay;

// One device's stream, with a block of its memory and one of the host's.
class Endpoint {
 public:
  Endpoint(Driver& driver, int device) : driver_(driver), stream_(driver.create_stream(device, Priority::kNormal)) {}
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;

  // Memory that work may still be using is leaked, as the runtime leaks it.
  ~Endpoint() {
    const auto insist = [](const auto& step) { return succeeds(step) || succeeds(step); };
    if (block_ != nullptr) insist([&] { driver_.release(stream_, block_); });
    if (insist([&] { driver_.synchronize(stream_); }) && host_ != nullptr) {
      succeeds([&] { driver_.release_shared(stream_.device, MemoryKind::kPinned, host_); });
    }
    succeeds([&] { driver_.destroy(stream_); });
  }

  void allocate() {
    host_ = static_cast<std::byte*>(driver_.allocate_shared(stream_.device, MemoryKind::kPinned, kBytes));
    block_ = static_cast<std::byte*>(driver_.allocate(stream_, kBytes, SIZE_MAX));
  }

  std::byte* block() const { return block_; }

  // A seed of zero clears the block.
  void write_pattern(uint32_t seed) {
    std::minstd_rand random(seed);
    for (size_t i = 0; i < kBytes; i += sizeof(uint32_t))
      store(host_ + i, static_cast<uint32_t>(seed != 0 ? random() : 0));
    finish([&] { driver_.copy(stream_, block_, host_, {kBytes}); });
  }

  bool has_pattern_of(const Endpoint& sender) {
    finish([&] { driver_.copy(stream_, host_, block_, {kBytes}); });
    return std::memcmp(host_, sender.host_, kBytes) == 0;
  }

  // Each part of the block goes in one of the ways.
  void move_in_every_way(std::byte* to, const std::byte* from) {
    const DeviceProperties device = driver_.properties(stream_.device);
    const Launch on{driver_.backend(), stream_.native, device.compute_capability, device.shared_memory_per_block};
    finish([&] {
      driver_.copy(stream_, to, from, {kBytesPerWay});
      constexpr size_t kPitch = 1024;
      for (size_t column = 0; column < kPitch; column += kPitch / 2) {
        const size_t start = kCopyOfRows * kBytesPerWay + column;
        driver_.copy(stream_, to + start, from + start, {kPitch / 2, kBytesPerWay / kPitch, kPitch, kPitch});
      }
      const CopyWords kernel{reinterpret_cast<uint32_t*>(to + kKernel * kBytesPerWay),
                             reinterpret_cast<const uint32_t*>(from + kKernel * kBytesPerWay)};
      driver_.launch(stream_, [on, kernel] { for_each(on, kBytesPerWay / sizeof(uint32_t), kernel); });
    });
  }

 private:
  template <class Enqueue>
  void finish(Enqueue enqueue) {
    enqueue();
    driver_.synchronize(stream_);
  }

  Driver& driver_;
  StreamRef stream_;
  std::byte* block_ = nullptr;
  std::byte* host_ = nullptr;
};

}  // namespace

// Each side is written and read back by its own device, so a link that loses data cannot vouch for itself.
bool peer_access_works(Driver& driver, int device, int peer) {
  // `near` goes first, and waits for its work on the other's block.
  Endpoint far(driver, peer);
  Endpoint near(driver, device);
  far.allocate();
  near.allocate();
  const auto arrives = [&](Endpoint& receiver, Endpoint& sender, uint32_t seed) {
    receiver.write_pattern(0);
    sender.write_pattern(seed);
    near.move_in_every_way(receiver.block(), sender.block());
    return receiver.has_pattern_of(sender);
  };
  const bool works = arrives(far, near, 1) && arrives(near, far, 2);
  // A caller who has asked for wiping finds no data left.
  near.write_pattern(0);
  far.write_pattern(0);
  return works;
}

}  // namespace zks
