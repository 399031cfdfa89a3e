// A thread runs one permutation at a time, in registers. Each kernel takes any FieldPermutation, and a pass that says
// what to do without knowing the type. Rates and digest lengths are not constants, so every access to the state is a
// loop over all of it.
#pragma once

#include "driver/executor.hpp"
#include "math/hash/permutation.hpp"
#include "ops/polynomial/views.hpp"

namespace zks::hash {

using poly::item;
using poly::ReadBytes;
using poly::set_item;
using poly::WriteBytes;

// In multiplications.
inline constexpr size_t kPermutationCost = 512;

template <FieldPermutation P>
struct State {
  using F = typename P::Element;

  F elements[P::kWidth] = {};

  // Sets the elements from `begin` to `end` to value_of(0), value_of(1) and so on.
  template <class ValueOf>
  ZKS_INLINE void overwrite(uint32_t begin, uint32_t end, ValueOf value_of) {
    ZKS_UNROLL
    for (uint32_t i = 0; i < P::kWidth; ++i) {
      if (begin <= i && i < end) elements[i] = value_of(i - begin).canonical();
    }
  }

  ZKS_INLINE void read(uint32_t begin, uint32_t count, const std::byte* from, uint64_t stride = 1) {
    overwrite(begin, begin + count, [&](uint32_t i) { return item<F>(from, i * stride); });
  }

  ZKS_INLINE void write(uint32_t count, std::byte* to, uint64_t stride = 1) const {
    ZKS_UNROLL
    for (uint32_t i = 0; i < P::kWidth; ++i) {
      if (i < count) set_item(to, i * stride, elements[i]);
    }
  }
};

// The states lie end to end.
struct PermutePass {
  WriteBytes states;
};

template <FieldPermutation P>
struct Permute {
  static constexpr size_t kCost = kPermutationCost;

  P permutation;
  PermutePass pass;

  ZKS_HD void operator()(uint64_t index) const {
    State<P> state;
    std::byte* place = pass.states + index * sizeof(state);
    state.read(0, P::kWidth, place);
    permutation.permute(state.elements);
    state.write(P::kWidth, place);
  }
};

// Some columns of the rows that sponges take in.
struct AbsorbPass {
  poly::ReadPanel columns;
  // An element of an extension is 2^log_degree of the hash's own.
  uint32_t log_degree;
  uint32_t rate;
  uint32_t digest_length;
  // Of each row, in earlier passes.
  uint64_t absorbed;
  // Column-major. The states rest here between passes.
  WriteBytes states;
  // Only in the last pass.
  WriteBytes digests;
};

template <FieldPermutation P>
struct Absorb {
  using F = typename P::Element;
  static constexpr size_t kCost = 4 * kPermutationCost;

  P permutation;
  AbsorbPass pass;

  ZKS_HD void operator()(uint64_t row) const {
    const uint64_t rows = pass.columns.rows.count;
    const auto length = static_cast<uint32_t>(pass.columns.columns.count << pass.log_degree);
    const bool is_last = pass.digests != nullptr;
    State<P> state;
    if (pass.absorbed != 0) state.read(0, P::kWidth, pass.states + row * sizeof(F), rows);
    uint32_t filled = pass.absorbed % pass.rate;
    for (uint32_t done = 0; done < length; filled = 0) {
      const uint32_t taken = lesser(pass.rate - filled, length - done);
      if (pass.log_degree == 0 && pass.columns.columns.offsets == nullptr) {
        state.read(filled, taken, pass.columns.at({row, done}), pass.columns.columns.stride / sizeof(F));
      } else {
        state.overwrite(filled, filled + taken, [&](uint32_t i) { return element(row, done + i); });
      }
      done += taken;
      if (filled + taken == pass.rate || is_last) permutation.permute(state.elements);
    }
    if (is_last) return state.write(pass.digest_length, pass.digests + row * pass.digest_length * sizeof(F));
    state.write(P::kWidth, pass.states + row * sizeof(F), rows);
  }

 private:
  ZKS_INLINE F element(uint64_t row, uint32_t index) const {
    return item<F>(pass.columns.at({row, index >> pass.log_degree}), index & ((1U << pass.log_degree) - 1));
  }
};

// Halves a layer of digests `levels` times. A last digest without a partner gets one of zeros.
struct CompressPass {
  static constexpr uint32_t kThreads = 128;
  static constexpr uint32_t kMaxLevels = 8;

  ReadBytes children;
  uint64_t child_count;
  uint32_t digest_length;
  uint32_t levels;
  // The new layers, end to end.
  WriteBytes parents;
  // Null, or a digest for each of the last layer, which is compressed with it once more.
  ReadBytes injected;

  Grid grid() const { return {ceil_div(child_count, 2 * kThreads), kThreads, levels}; }
};

// A block has its own subtree, and a phase for each of its levels.
template <FieldPermutation P>
struct Compress {
  static constexpr size_t kCost = kPermutationCost;
  static constexpr uint32_t kMaxThreads = CompressPass::kThreads;

  P permutation;
  CompressPass pass;

  ZKS_HD void operator()(uint32_t level, uint64_t block, uint32_t thread, std::byte* /*shared*/) const {
    const size_t bytes = pass.digest_length * sizeof(typename P::Element);
    const std::byte* children = pass.children;
    std::byte* parents = pass.parents;
    uint64_t child_count = pass.child_count;
    for (uint32_t below = 0; below < level; ++below) {
      children = parents;
      child_count = ceil_div(child_count, 2);
      parents += child_count * bytes;
    }
    const uint64_t node = block * (kMaxThreads >> level) + thread;
    if (thread >= kMaxThreads >> level || 2 * node >= child_count) return;

    std::byte* parent = parents + node * bytes;
    const std::byte* left = children + 2 * node * bytes;
    const std::byte* right = 2 * node + 1 < child_count ? left + bytes : nullptr;
    // A loop, so that the permutation is compiled once.
    for (bool injects = pass.injected != nullptr && level + 1 == pass.levels;; injects = false) {
      State<P> state;
      state.read(0, pass.digest_length, left);
      if (right != nullptr) state.read(pass.digest_length, pass.digest_length, right);
      permutation.permute(state.elements);
      state.write(pass.digest_length, parent);
      if (!injects) return;
      left = parent;
      right = pass.injected + node * bytes;
    }
  }
};

// Tries the witnesses from `first` on.
struct GrindPass {
  ReadBytes state;
  uint32_t witness_index;
  uint32_t sample_index;
  uint64_t mask;
  uint64_t first;
  WriteView<uint64_t> smallest;
};

template <FieldPermutation P>
struct Grind {
  using F = typename P::Element;
  static constexpr size_t kCost = kPermutationCost;

  P permutation;
  GrindPass pass;

  ZKS_HD void operator()(uint64_t offset) const {
    const uint64_t witness = pass.first + offset;
    State<P> state;
    state.read(0, P::kWidth, pass.state);
    const F candidate = F::from_u64(witness);
    state.overwrite(pass.witness_index, pass.witness_index + 1, [&](uint32_t /*only*/) { return candidate; });
    permutation.permute(state.elements);
    F sample = F::zero();
    ZKS_UNROLL
    for (uint32_t i = 0; i < P::kWidth; ++i) sample = i == pass.sample_index ? state.elements[i] : sample;
    if ((sample.to_plain() & pass.mask) == 0) atomic_min(pass.smallest, witness);
  }
};

}  // namespace zks::hash
