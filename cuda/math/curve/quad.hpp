// Point arithmetic by four neighbouring threads, one for each coordinate. An addition takes the time of four products
// instead of fourteen, which is what counts where there are too few additions to fill a GPU.
//
// On the device, all threads of a warp must make every call. On the host, one thread plays all four.
#pragma once

#include "point.hpp"

namespace zks {

inline constexpr uint32_t kQuadLanes = 4;
inline constexpr uint32_t kQuadsPerWarp = 32 / kQuadLanes;

// Whether a thread takes part when only the first `quads` quads have work.
ZKS_INLINE bool joins_quad_work(uint64_t thread, uint64_t quads) {
  if (kOnDevice) return thread / 32 * kQuadsPerWarp < quads;
  return thread % kQuadLanes == 0 && thread / kQuadLanes < quads;
}

// One field element in each lane.
template <class F>
class Quad {
 public:
  // Null gives infinity.
  ZKS_INLINE static Quad load_point(const Xyzz<F>* point) {
    return make([&](int i) { return point != nullptr ? load(&point->x + lane(i)) : F::zero(); });
  }

  // Null stores nothing.
  ZKS_INLINE void store_point(Xyzz<F>* point) const {
    for (int i = 0; i < kHeld && point != nullptr; ++i) store(&point->x + lane(i), held_[i]);
  }

  ZKS_INLINE Quad operator+(const Quad& other) const {
    return make([&](int i) { return held_[i] + other.held_[i]; });
  }
  ZKS_INLINE Quad operator-(const Quad& other) const {
    return make([&](int i) { return held_[i] - other.held_[i]; });
  }
  ZKS_INLINE Quad operator*(const Quad& other) const {
    return make([&](int i) { return held_[i] * other.held_[i]; });
  }

  // Each lane gets the value of the lane given for it.
  template <int k0, int k1 = k0, int k2 = k0, int k3 = k0>
  ZKS_INLINE Quad from() const {
    constexpr int kSources = k0 | k1 << 2 | k2 << 4 | k3 << 6;
    return make([&](int i) {
      const int source = kSources >> 2 * lane(i) & 3;
#ifdef __CUDA_ARCH__
      auto bits = reinterpret<Integer<sizeof(F) / 4>>(held_[0]);
      ZKS_UNROLL
      for (uint32_t& word : bits.word) word = __shfl_sync(UINT32_MAX, word, source, kQuadLanes);
      return reinterpret<F>(bits);
#else
      return held_[source];
#endif
    });
  }

  // These values, but those of `other` in the lanes given.
  template <int... kLanes>
  ZKS_INLINE Quad with(const Quad& other) const {
    return make([&](int i) { return choose(((lane(i) == kLanes) || ...), other.held_[i], held_[i]); });
  }

  ZKS_INLINE Quad replaced_if(bool condition, const Quad& other) const {
    return make([&](int i) { return choose(condition, other.held_[i], held_[i]); });
  }

  ZKS_INLINE bool is_zero_in(int source) const {
#ifdef __CUDA_ARCH__
    return __shfl_sync(UINT32_MAX, held_[0].is_zero() ? 1 : 0, source, kQuadLanes) != 0;
#else
    return held_[source].is_zero();
#endif
  }

 private:
  static constexpr int kHeld = kOnDevice ? 1 : kQuadLanes;

  ZKS_INLINE static int lane(int i) {
#ifdef __CUDA_ARCH__
    return static_cast<int>(threadIdx.x % kQuadLanes);
#else
    return i;
#endif
  }

  ZKS_INLINE static F choose(bool first, const F& a, const F& b) {
    using Bits = Integer<sizeof(F) / 4>;
    return reinterpret<F>(select(first ? UINT32_MAX : 0, reinterpret<Bits>(a), reinterpret<Bits>(b)));
  }

  template <class Make>
  ZKS_INLINE static Quad make(Make value_of) {
    Quad quad;
    for (int i = 0; i < kHeld; ++i) quad.held_[i] = value_of(i);
    return quad;
  }

  F held_[kHeld];
};

// Whether the condition holds for any quad that runs in step with this one.
ZKS_INLINE bool in_any_quad(bool condition) {
#ifdef __CUDA_ARCH__
  return __any_sync(UINT32_MAX, condition) != 0;
#else
  return condition;
#endif
}

// The formulas are those of Xyzz. Each comment lists what the four lanes hold.
template <class F>
ZKS_KERNEL_INLINE Quad<F> quad_double(const Quad<F>& p) {
  const Quad<F> bases = p.template with<1>(p + p);  // x, u = 2y, zz, zzz
  const Quad<F> squares = bases * bases;            // xx, v
  const Quad<F> xx = squares.template from<0>();
  const Quad<F> m = xx + xx + xx;
  const Quad<F> second = bases.template with<3>(m) * squares.template from<1>().template with<3>(m);  // s, w, zz, mm
  const Quad<F> x = second.template from<3>() - second - second;
  const Quad<F> third =  // m * (s - x), y * w, unused, zzz
      p.template with<0>(m) * second.template from<1>().template with<0>(second - x);
  return third.template with<0>(x).template with<1>(third.template from<0>() - third).template with<2>(second);
}

template <class F>
ZKS_KERNEL_INLINE Quad<F> quad_add(const Quad<F>& a, const Quad<F>& b) {
  const Quad<F> scaled = a * b.template from<2, 3, 0, 1>();  // x and y of a, then of b, over common denominators
  const Quad<F> d = scaled.template from<2, 3, 2, 3>() - scaled.template from<0, 1, 0, 1>();  // dx, dy, dx, dy
  const Quad<F> second = a.template with<0, 1>(d) * b.template with<0, 1>(d);  // dx2, dy2, both zz, both zzz
  const Quad<F> swapped = d.template from<1, 0, 1, 0>();
  const Quad<F> third =  // q, dx3, zz, dx3
      swapped.template with<0>(scaled).template with<2>(second) * second.template from<0>();
  const Quad<F> x = (second - third).template from<1>() - third - third;
  const Quad<F> fourth =  // dy * (q - x), y * dx3, unused, zzz
      second.template with<0>(swapped).template with<1>(scaled) * third.template with<0>(third - x);
  Quad<F> sum = fourth.template with<0>(x).template with<1>(fourth.template from<0>() - fourth).template with<2>(third);

  // Opposite points need no case of their own: dx = 0 makes zz zero.
  const bool a_is_infinity = a.is_zero_in(2);
  const bool b_is_infinity = b.is_zero_in(2);
  const bool same_x = d.is_zero_in(0);
  const bool equal = d.is_zero_in(1) && same_x && !a_is_infinity && !b_is_infinity;
  if (in_any_quad(equal)) [[unlikely]] {
    sum = sum.replaced_if(equal, quad_double(a));
  }
  return sum.replaced_if(a_is_infinity, b).replaced_if(b_is_infinity, a);
}

}  // namespace zks
