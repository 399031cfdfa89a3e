// What the host gives the passes of the 31-bit fields on Hopper, whose tiles stream into shared memory.
#pragma once

#include "driver/hopper.hpp"
#include "math/field/field31.hpp"
#include "ops/ntt/butterfly.hpp"

namespace zks {

// A twiddle w with the quotient of w * 2^32 by p, as Shoup keeps it. A product then needs one high half instead of two.
struct alignas(8) ShoupTwiddle {
  uint32_t plain;
  uint32_t quotient;
};

template <class P>
ZKS_INLINE Field31<P> twiddled(Field31<P> value, ShoupTwiddle twiddle) {
  const auto quotient = static_cast<uint32_t>(uint64_t{value.value} * twiddle.quotient >> 32);
  return Field31<P>{value.value * twiddle.plain - quotient * P::kModulus}.tightened();
}

template <class F>
struct MakeShoupTwiddles {
  static constexpr size_t kCost = 2;

  ReadView<F> twiddles;
  WriteView<ShoupTwiddle> out;

  ZKS_HD void operator()(uint64_t i) const {
    const uint32_t plain = twiddles[i].to_plain();
    out[i] = {plain, static_cast<uint32_t>((uint64_t{plain} << 32) / F::Params::kModulus)};
  }
};

// How a tile lies in shared memory. An element's index is (strip, point, place in the run).
template <StreamedShape kShape>
struct StreamedLayout {
  static constexpr uint32_t kLogValues = StreamedShape::kLogValues;
  static constexpr uint32_t kLogStrip = kShape.log_run + kShape.stages;
  static constexpr uint32_t kLogTile = kLogStrip + kShape.log_strips;
  static constexpr uint32_t kMaxThreads = 1 << (kLogTile - kLogValues);

  // The padding keeps lanes in different banks in the lowest round, and in a store across strips. It is whole units of
  // 16 bytes, which is what is copied.
  ZKS_INLINE static constexpr uint32_t offset_of(uint32_t index) {
    return index + (index >> (kShape.log_run + kLogValues)) * (kShape.log_run != 0 ? 1 << kShape.log_run : 4) +
           (kShape.log_strips != 0 ? (index >> kLogStrip) * 4 : 0);
  }

  // One more word follows the tile.
  static Grid grid(uint32_t blocks) {
    return {blocks, kMaxThreads, 1, (offset_of(1 << kLogTile) + 1) * uint32_t{sizeof(uint32_t)}};
  }
};

template <class F>
struct StreamedOperands {
  PassArguments<F> args;
  ReadView<ShoupTwiddle> shoup_twiddles;
  // Across the inner positions, and in all.
  uint32_t runs;
  uint32_t tiles;
};

// A block takes one tile. Blocks that stay for many are slower, as long as another on their multiprocessor hides the
// loads.
template <class F, Network kNetwork, StreamedShape kShape>
struct StreamedPass : StreamedLayout<kShape> {
  static constexpr uint32_t kMinBlocks = 1024 / StreamedLayout<kShape>::kMaxThreads;

  StreamedOperands<F> operands;
};

// The last pass of an inverse and the first of a forward transform on each coset, which have the same tiles. The
// coefficients stay in registers, so a multiprocessor holds only one block. That stays, and loads its next tile
// during the last round.
template <class F, StreamedShape kShape>
struct FusedPasses : StreamedLayout<kShape> {
  static constexpr uint32_t kMinBlocks = 1;

  StreamedOperands<F> inverse;
  StreamedOperands<F> forward;
  // Blocks take the tiles in order. With fixed shares they would drift apart, and lose the locality of their runs.
  WriteView<uint32_t> tiles_taken;
};

}  // namespace zks
