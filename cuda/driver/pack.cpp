#include "driver/pack.hpp"

namespace zks {
namespace {

template <class Unit>
void pack_units(Launch on, void* to, const void* from, Rect rect) {
  constexpr size_t kUnit = sizeof(Unit);
  for_each(on, rect.bytes() / kUnit,
           PackUnits<Unit>{static_cast<Unit*>(to), static_cast<const Unit*>(from), rect.to_width() / kUnit,
                           rect.to_pitch / kUnit, rect.from_pitch / kUnit, rect.transposed_item / kUnit});
}

template <size_t kItem>
void transpose_tiles(Launch on, void* to, const void* from, Rect rect) {
  using T = Bytes<kItem>;
  const TransposeTiles<T> kernel{static_cast<T*>(to), static_cast<const T*>(from), rect.rows,
                                 rect.width / kItem,  rect.to_pitch / kItem,       rect.from_pitch / kItem};
  for_each_block(on, kernel.grid(), kernel);
}

}  // namespace

void pack_rect(Launch on, void* to, const void* from, Rect rect) {
  // A power of two divides all of several numbers if it divides their bitwise or.
  const size_t addresses = reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from);
  const size_t lengths = rect.width | rect.to_pitch | rect.from_pitch | rect.transposed_item;
  const auto fits = [&](size_t unit) { return lengths % unit == 0 && addresses % lesser<size_t>(unit, 16) == 0; };
  const auto transposes = [&](size_t item) { return rect.transposed_item == item && fits(item); };
  if (transposes(4)) return transpose_tiles<4>(on, to, from, rect);
  if (transposes(8)) return transpose_tiles<8>(on, to, from, rect);
  if (transposes(16)) return transpose_tiles<16>(on, to, from, rect);
  if (transposes(32)) return transpose_tiles<32>(on, to, from, rect);
  if (fits(16)) return pack_units<Bytes<16>>(on, to, from, rect);
  if (fits(4)) return pack_units<uint32_t>(on, to, from, rect);
  pack_units<uint8_t>(on, to, from, rect);
}

}  // namespace zks
