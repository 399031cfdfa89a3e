// Copies that are all checked before the first starts, and that keep every link busy.
#pragma once

#include "distribute/shards.hpp"

namespace zks {

// The side on whose home stream a copy runs, unless only the other's can carry it.
enum class Workers : uint8_t { kDestinations, kSources };

// Fails if the span is memory of another backend than the stream's.
void check_same_backend(const Stream& stream, const Span& span);

class CopyList {
 public:
  // Each span starts at its first row.
  void add(Workers workers, const Span& to, const Span& from, Rect rect);
  void run();

 private:
  struct Copy {
    Span to;
    Span from;
    Rect rect;
    // From the worker's device to the other side's, counting upwards and around.
    unsigned distance;
  };

  struct Lane {
    Stream* stream;
    std::vector<Copy> copies;
  };

  std::vector<Lane> lanes_;
  size_t staged_bytes_ = 0;
};

}  // namespace zks
