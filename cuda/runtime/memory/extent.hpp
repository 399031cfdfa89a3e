// The bytes of an allocation that some work touches.
#pragma once

#include <cstddef>

namespace zks {

// Only the first `width` of every `pitch` bytes. A pitch of zero means all of them.
struct Stride {
  size_t width = 0;
  size_t pitch = 0;
};

// The strides let the interleaved parts of one array be worked on side by side. Where an exact answer would be costly,
// both questions err toward ordering.
struct Extent {
  size_t begin;
  size_t end;
  Stride stride{};

  bool may_overlap(const Extent& other) const {
    return begin < other.end && other.begin < end && !has_in_gaps(other) && !other.has_in_gaps(*this);
  }

  bool covers(const Extent& other) const {
    return begin <= other.begin && other.end <= end && (stride.pitch == 0 || has_in_columns(other, 0, stride.width));
  }

 private:
  bool has_in_gaps(const Extent& other) const {
    return stride.pitch != 0 && has_in_columns(other, stride.width, stride.pitch);
  }

  // Whether all of `other` lies between these two offsets into a row.
  bool has_in_columns(const Extent& other, size_t first, size_t last) const {
    const size_t width = other.stride.pitch == stride.pitch ? other.stride.width : other.end - other.begin;
    const size_t column = (other.begin % stride.pitch + stride.pitch - begin % stride.pitch) % stride.pitch;
    return first <= column && column + width <= last;
  }
};

}  // namespace zks
