#include "abi/arguments.hpp"

#include <algorithm>
#include <utility>

#include "catalog/catalog.hpp"

namespace zks::test {

size_t Arguments::below(size_t count) {
  if (choices_.empty()) return 0;
  const uint8_t choice = choices_[0];
  choices_ = choices_.subspan(1);
  return choice % count;
}

bool Arguments::take_sabotage() {
  temporaries_.clear();
  return std::exchange(sabotaged_, false);
}

size_t Arguments::number() {
  constexpr size_t kNumbers[] = {1, 1, 1, 2, 4, 32, 32, 0, 3, kUsualBytes, size_t{1} << 60, SIZE_MAX / 2 + 1, SIZE_MAX};
  return kNumbers[below(std::size(kNumbers))];
}

uint32_t Arguments::one_of(uint32_t count) {
  if (sabotages()) return below(2) == 0 ? count : UINT32_MAX;
  return below(count);
}

zks_field Arguments::field() {
  if (sabotages()) return below(2) == 0 ? 0 : ZKS_GROUP_BN254_G1;
  return below(2) == 0 ? zks_field{ZKS_FIELD_BN254}
                       : static_cast<zks_field>(field_entries()[below(field_entries().size())].id);
}

zks_group Arguments::group() {
  if (sabotages()) return below(2) == 0 ? UINT32_MAX : zks_field{ZKS_FIELD_BN254};
  return below(4) != 0 ? zks_group{ZKS_GROUP_BN254_G1}
                       : static_cast<zks_group>(group_entries()[below(group_entries().size())].id);
}

zks_streams Arguments::stream_list() {
  const size_t count = 1 + below(3);
  const auto* members = list<zks_stream>(count, [&] { return stream(); });
  return {members, sabotages() ? below(2) * SIZE_MAX : count};
}

zks_span Arguments::span() {
  if (sabotages()) return bad_span();
  const size_t bytes = below(4) != 0 ? kUsualBytes : kUsualBytes * 2 >> below(13);
  if (memory.empty() || below(4) == 0) return {host(), bytes, ZKS_MEMORY_HOST};
  // Some of these are misaligned, which only kernels mind.
  const zks_span whole = memory[below(memory.size())].second;
  const size_t offset = std::min(below(8) != 0 ? kUsualBytes * below(2) : below(64), whole.bytes);
  return {static_cast<char*>(whole.address) + offset, std::min(bytes, whole.bytes - offset), ZKS_MEMORY_LIBRARY};
}

zks_span Arguments::library_span() {
  const zks_span first = span();
  return first.memory == ZKS_MEMORY_HOST && !sabotaged_ ? span() : first;
}

zks_spans Arguments::spans() {
  const size_t count = 1 + below(3) / 2;
  const auto* parts = list<zks_span>(count, [&] { return span(); });
  return {parts, sabotages() ? SIZE_MAX : count};
}

void* Arguments::host() {
  auto* words = static_cast<uint64_t*>(temporary(kLargestBytes));
  std::fill_n(words, kLargestBytes / sizeof(uint64_t), below(2) * 0x0101010101010101 * below(256));
  return words;
}

const zks_element* Arguments::element() { return pointer(zks_element{{below(8) != 0 ? below(256) : UINT64_MAX}}); }

bool Arguments::sabotages() {
  const bool now = below(64) == 1;
  sabotaged_ = sabotaged_ || now;
  return now;
}

uint64_t Arguments::id_from(const std::vector<uint64_t>& live) {
  if (!sabotages() && !live.empty()) return live[below(live.size())];
  sabotaged_ = true;
  // Zero is left out, since some calls give it a meaning.
  const std::vector<uint64_t>& others = below(2) == 0 ? stale : issued;
  const uint64_t id = others.empty() ? 0 : others[below(others.size())];
  return id != 0 && std::ranges::find(live, id) == live.end() ? id : UINT64_MAX;
}

zks_span Arguments::bad_span() {
  const size_t kind = below(memory.empty() ? 4 : 6);
  if (kind == 0) return {nullptr, kUsualBytes, static_cast<zks_memory>(below(2))};
  if (kind == 1) return {host(), SIZE_MAX, static_cast<zks_memory>(below(2))};
  if (kind == 2) return {host(), kUsualBytes, ZKS_MEMORY_LIBRARY};
  if (kind == 3) return {host(), kUsualBytes, ZKS_MEMORY_LIBRARY + 1};
  const zks_span whole = memory[below(memory.size())].second;
  const uintptr_t start = reinterpret_cast<uintptr_t>(whole.address) - (kind == 4 ? 1 : 0);
  return {reinterpret_cast<void*>(start), whole.bytes + 1, ZKS_MEMORY_LIBRARY};
}

void* Arguments::temporary(size_t bytes) { return temporaries_.emplace_back(bytes / sizeof(uint64_t) + 1).data(); }

}  // namespace zks::test
