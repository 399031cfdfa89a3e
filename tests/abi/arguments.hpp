// Turns a string of bytes into arguments for the C ABI: mostly sensible ones, and now and then one that must be
// refused.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "zkstreams.h"

namespace zks::test {

class Arguments {
 public:
  // Most spans have this many bytes, so that lengths tend to match.
  static constexpr size_t kUsualBytes = 1024;
  static constexpr size_t kLargestBytes = 4 * kUsualBytes;

  explicit Arguments(std::span<const uint8_t> choices) : choices_(choices) {}

  bool has_more() const { return !choices_.empty(); }
  size_t below(size_t count);

  // Whether an argument since the last time was invalid. Ends the life of the lists and structs made since.
  bool take_sabotage();

  // Any number, which a call may or may not accept.
  size_t number();
  uint32_t one_of(uint32_t count);
  zks_field field();
  zks_group group();

  // `live` lists the ids of one type of handle.
  template <class Handle>
  Handle handle(const std::vector<uint64_t>& live) {
    return {id_from(live)};
  }

  zks_stream stream() { return handle<zks_stream>(streams); }
  zks_streams stream_list();
  zks_span span();
  // The same, but seldom host memory, for calls that refuse that.
  zks_span library_span();
  zks_spans spans();
  // Ordinary host memory of kLargestBytes.
  void* host();
  const zks_element* element();

  // A pointer that a call needs.
  template <class T>
  T* pointer(const T& value = {}) {
    auto* copy = static_cast<T*>(temporary(sizeof(T) + 1));
    *copy = value;
    if (!sabotages()) return copy;
    return below(2) == 0 ? nullptr : reinterpret_cast<T*>(reinterpret_cast<char*>(copy) + 1);
  }

  template <class T>
  T* sized(T value = {}) {
    value.struct_size = sabotages() ? (below(2) == 0 ? sizeof(T) - 1 : SIZE_MAX) : sizeof(T);
    return pointer(value);
  }

  template <class T, class Make>
  T* list(size_t count, Make make) {
    auto* items = static_cast<T*>(temporary(count * sizeof(T)));
    for (size_t i = 0; i < count; ++i) items[i] = make();
    return count > 0 && sabotages() ? nullptr : items;
  }

  std::vector<uint64_t> streams;
  // Ids that were valid once, and ids of every type.
  std::vector<uint64_t> stale{0};
  std::vector<uint64_t> issued;
  // The library's memory, by the id of its owner.
  std::vector<std::pair<uint64_t, zks_span>> memory;

 private:
  bool sabotages();
  uint64_t id_from(const std::vector<uint64_t>& live);
  zks_span bad_span();
  void* temporary(size_t bytes);

  std::span<const uint8_t> choices_;
  bool sabotaged_ = false;
  std::deque<std::vector<uint64_t>> temporaries_;
};

}  // namespace zks::test
