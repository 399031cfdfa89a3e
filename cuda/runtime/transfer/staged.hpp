// The copies that pass through staging slots. Their arguments are checked already, and their streams are real.
#pragma once

#include <functional>

#include "runtime/memory/operation.hpp"
#include "runtime/transfer/pieces.hpp"

namespace zks {

// One side of a copy, with a stream on its device.
struct Endpoint {
  Stream* stream;
  Span span;
};

Access target_of(const Span& to, Rect rect);
Access source_of(const Span& from, Rect rect);

// Fills or empties the slot of a piece. Called on several threads.
using PieceHandler = std::function<void(const RectPiece&, std::byte* slot)>;

// The host fills each slot once, and all receivers copy from it.
void stage_in(std::span<const Endpoint> receivers, Rect rect, size_t item_bytes, const PieceHandler& produce);
void stage_out(const Endpoint& sender, Rect rect, size_t item_bytes, const PieceHandler& consume);

// Between devices that are not peers. The sender's link carries the data once, and the host does not wait: the devices
// take turns on the slots by events.
void relay(std::span<const Endpoint> receivers, const Endpoint& sender, Rect rect);

}  // namespace zks
