// The copies that a host thread does itself.
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "driver/driver.hpp"

namespace zks {

void copy_rect(void* to, const void* from, Rect rect) {
  for (size_t row = 0; row < rect.rows; ++row) {
    std::memcpy(static_cast<std::byte*>(to) + row * rect.to_pitch,
                static_cast<const std::byte*>(from) + row * rect.from_pitch, rect.width);
  }
}

// An ordinary store first reads its cache line, which is a third of a large copy's memory traffic.
void Driver::copy_on_host(std::byte* to, const std::byte* from, Rect rect, [[maybe_unused]] Caching caching) {
#ifdef __SSE2__
  if (caching == Caching::kBypass && rect.bytes() >= 1 << 20 && rect.width >= 256) {
    for (size_t row = 0; row < rect.rows; ++row, to += rect.to_pitch, from += rect.from_pitch) {
      size_t done = (0 - reinterpret_cast<uintptr_t>(to)) % 64;
      std::memcpy(to, from, done);
      for (; done + 16 <= rect.width; done += 16)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
      std::memcpy(to + done, from + done, rect.width - done);
    }
    return _mm_sfence();
  }
#endif
  copy_rect(to, from, rect);
}

}  // namespace zks
