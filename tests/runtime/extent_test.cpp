#include "runtime/memory/extent.hpp"

#include "support/rig.hpp"

namespace zks::test {
namespace {

// Every shape that fits 16 bytes, with a bit for each byte that it touches.
std::vector<std::pair<Extent, uint32_t>> small_extents() {
  std::vector<std::pair<Extent, uint32_t>> all;
  for (size_t begin = 0; begin < 16; ++begin) {
    for (size_t width = 1; begin + width <= 16; ++width) {
      const uint32_t row = ((1U << width) - 1) << begin;
      all.push_back({{begin, begin + width}, row});
      for (size_t pitch = width + 1; pitch < 8; ++pitch) {
        uint32_t bytes = row;
        for (size_t offset = pitch; begin + offset + width <= 16; offset += pitch)
          all.push_back({{begin, begin + offset + width, {width, pitch}}, bytes |= row << offset});
      }
    }
  }
  return all;
}

TEST(Extent, NeverMissesAnOverlapOrInventsACover) {
  const auto all = small_extents();
  for (const auto& [a, a_bytes] : all) {
    for (const auto& [b, b_bytes] : all) {
      const bool overlaps = (a_bytes & b_bytes) != 0;
      const bool covers = (b_bytes & ~a_bytes) == 0;
      ASSERT_TRUE(a.may_overlap(b) || !overlaps) << a_bytes << " " << b_bytes;
      ASSERT_TRUE(!a.covers(b) || covers) << a_bytes << " " << b_bytes;
    }
    ASSERT_TRUE(a.covers(a));
  }
}

TEST(Extent, InterleavedColumnsAreIndependent) {
  const Extent first{0, 10, {2, 4}};
  for (const Extent& second : {Extent{2, 8, {2, 4}}, Extent{6, 8}}) {
    EXPECT_FALSE(first.may_overlap(second));
    EXPECT_FALSE(second.may_overlap(first));
    EXPECT_FALSE(first.covers(second));
  }
}

}  // namespace
}  // namespace zks::test
