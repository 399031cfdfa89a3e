#include "runtime/transfer/staged.hpp"

#include "driver/numa.hpp"
#include "runtime/transfer/staging.hpp"

namespace zks {
namespace {

// One thread copies 4 to 7 GB/s, and PCIe 5 carries 50.
constexpr size_t kMaxStagingThreads = 14;
// Less than this is copied before another thread would have started.
constexpr size_t kMinPieceBytes = 1 << 20;
// The receivers of a relay start after the first piece. Each piece takes a dozen driver calls, so with more of them the
// host would fall far behind eight links.
constexpr size_t kMinRelayPieces = 2;

size_t staging_threads() { return std::min(host_threads(), kMaxStagingThreads); }

Staging& staging_of(const Stream& stream) { return stream.device().family().staging(stream.device()); }

Stride stride_of(size_t width, size_t pitch) { return pitch > width ? Stride{width, pitch} : Stride{}; }

RectPieces pieces_for_host(Rect rect, size_t item_bytes) {
  if (std::max(item_bytes, rect.transposed_item) > Staging::kHostSlotBytes) {
    fail(Status::kInternal, "an item of ", std::max(item_bytes, rect.transposed_item), " bytes cannot be staged");
  }
  return {rect, item_bytes, std::clamp(rect.bytes() / staging_threads(), kMinPieceBytes, Staging::kHostSlotBytes)};
}

void for_each_piece(const Stream& stream, const RectPieces& pieces,
                    const std::function<void(const RectPiece&, StagingRing::Lease&)>& handle) {
  StagingRing& ring = staging_of(stream).for_host;
  // A lone piece is copied sooner than its thread would move to another socket.
  const std::span<const int> near_cores = stream.device().properties().near_cores;
  parallel_for(pieces.size(), staging_threads(), [&](size_t index) {
    const CoreBinding near(pieces.size() > 1 ? near_cores : std::span<const int>());
    StagingRing::Lease slot(ring, stream);
    handle(pieces[index], slot);
  });
}

// Runs `enqueue` as one long operation of each receiver.
void writing_all(std::span<const Endpoint> receivers, Rect rect, const std::function<void()>& enqueue) {
  if (receivers.empty()) return enqueue();
  ordered(*receivers[0].stream, {target_of(receivers[0].span, rect)}, Length::kLong,
          [&] { writing_all(receivers.subspan(1), rect, enqueue); });
}

void drain_to_all(std::span<const Endpoint> receivers, const RectPiece& piece, StagingRing::Lease& slot) {
  for (const auto& [stream, span] : receivers)
    slot.drain(*stream, span.address() + piece.to_offset, piece.out_of_slot_by_device());
}

}  // namespace

Access target_of(const Span& to, Rect rect) { return writes(to, stride_of(rect.to_width(), rect.to_pitch)); }
Access source_of(const Span& from, Rect rect) { return reads(from, stride_of(rect.width, rect.from_pitch)); }

void stage_in(std::span<const Endpoint> receivers, Rect rect, size_t item_bytes, const PieceHandler& produce) {
  const RectPieces pieces = pieces_for_host(rect, item_bytes);
  writing_all(receivers, rect, [&] {
    for_each_piece(*receivers[0].stream, pieces, [&](const RectPiece& piece, StagingRing::Lease& slot) {
      produce(piece, slot.await());
      drain_to_all(receivers, piece, slot);
    });
  });
}

void stage_out(const Endpoint& sender, Rect rect, size_t item_bytes, const PieceHandler& consume) {
  Stream& stream = *sender.stream;
  const RectPieces pieces = pieces_for_host(rect, item_bytes);
  ordered(stream, {source_of(sender.span, rect)}, Length::kShort, [&] {
    // Waiting for a long computation with every slot in hand would stall other threads' transfers.
    if (pieces.size() > 1) stream.timeline()->synchronize(stream.timeline()->advance());
    for_each_piece(stream, pieces, [&](const RectPiece& piece, StagingRing::Lease& slot) {
      // On the host, since a wait on the device would tie the stream's later work to the slot's last user.
      slot.await();
      slot.fill(stream, sender.span.address() + piece.from_offset, piece.into_slot_by_device());
      consume(piece, slot.await());
    });
  });
}

void relay(std::span<const Endpoint> receivers, const Endpoint& sender, Rect rect) {
  StagingRing& ring = staging_of(*sender.stream).for_relays;
  const RectPieces pieces(rect, 1,
                          std::clamp(rect.bytes() / kMinRelayPieces, kMinPieceBytes, Staging::kRelaySlotBytes));
  ordered(*sender.stream, {source_of(sender.span, rect)}, Length::kLong, [&] {
    writing_all(receivers, rect, [&] {
      for (size_t i = 0; i < pieces.size(); ++i) {
        StagingRing::Lease slot(ring, *receivers.back().stream);
        slot.fill(*sender.stream, sender.span.address() + pieces[i].from_offset, pieces[i].into_slot());
        drain_to_all(receivers, pieces[i], slot);
      }
    });
  });
}

}  // namespace zks
