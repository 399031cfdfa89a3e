// sppark behind a few C functions, called in the way that is fastest for it: inputs on the device, its context made
// beforehand, and its memory pool kept warm. Each returns zero on success.
#include "common.cuh"

#include HEADER

#ifdef WITH_MSM
#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>

// sppark's kernels are instantiated for these names.
using point_t = jacobian_t<WITH_MSM>;
using bucket_t = xyzz_t<WITH_MSM>;
using affine_t = bucket_t::affine_t;
using scalar_t = fr_t;

#include <msm/pippenger.cuh>
#endif

#ifdef WITH_NTT
#include <deque>
#include <ntt/ntt.cuh>
#endif

#ifndef __CUDA_ARCH__
#ifdef WITH_MSM
using Msm = msm_t<bucket_t, point_t, affine_t, scalar_t>;

EXPORT void* msm_create(size_t length) { return new Msm(nullptr, length); }
EXPORT void msm_destroy(void* msm) { delete static_cast<Msm*>(msm); }

// `on_host` counts the inputs in host memory: none, the scalars, or both. The result is Jacobian.
EXPORT int msm_run(void* context, point_t* result, affine_t* points, scalar_t* scalars, size_t length, int on_host) {
  Msm& msm = *static_cast<Msm*>(context);
  if (on_host == 2)
    return msm.invoke(*result, static_cast<const affine_t*>(points), length, static_cast<const scalar_t*>(scalars))
        .code;
  const dev_ptr_t<affine_t> resident(points);
  using Points = const dev_ptr_t<affine_t>&;
  if (on_host == 1) return msm.invoke<Points, const scalar_t*>(*result, resident, length, scalars).code;
  return msm.invoke<Points, const dev_ptr_t<scalar_t>&>(*result, resident, length, dev_ptr_t<scalar_t>(scalars)).code;
}
#endif

#ifdef WITH_NTT
// sppark transforms one column a call, which leaves much of the GPU idle. Columns take turns on `count` streams, so
// that their kernels can overlap.
static stream_t& stream_of(size_t column, size_t count) {
  // Never destroyed, since CUDA may be gone by then.
  static auto& streams = *new std::deque<stream_t>;
  while (streams.size() < count) streams.emplace_back(select_gpu(0).id());
  return streams[column % count];
}

// `order` counts natural-natural, natural-reversed, reversed-natural. A coset is that of the field's generator.
EXPORT int ntt_enqueue(fr_t* data, uint32_t log_size, size_t columns, size_t streams, int order, int inverse,
                       int coset) {
  for (size_t column = 0; column < columns; ++column) {
    NTT::Base_dev_ptr(stream_of(column, streams), data + (column << log_size), log_size, NTT::InputOutputOrder(order),
                      NTT::Direction(inverse), NTT::Type(coset));
  }
  return cudaGetLastError();
}

EXPORT int ntt_on_host(fr_t* data, uint32_t log_size) {
  return NTT::Base(select_gpu(0), data, log_size, NTT::InputOutputOrder::NN, NTT::Direction::forward,
                   NTT::Type::standard)
      .code;
}

// The kernel that shifts and spreads coefficients in one pass is public only through NTT::LDE, which works from host
// memory. A derived class can call it on device memory.
struct FusedLde : NTT {
  using NTT::LDE_launch;
};

// The steps of NTT::LDE without its transfers: to the generator's coset twice as large, in natural order on both sides,
// which needs no reversal. It overwrites the input.
EXPORT int lde_enqueue(fr_t* output, fr_t* input, uint32_t log_size, size_t columns, size_t streams) {
  const auto shifts = NTTParameters::all()[0].partial_group_gen_powers;
  for (size_t column = 0; column < columns; ++column) {
    stream_t& stream = stream_of(column, streams);
    fr_t* in = input + (column << log_size);
    fr_t* out = output + (2 * column << log_size);
    NTT::Base_dev_ptr(stream, in, log_size, NTT::InputOutputOrder::NR, NTT::Direction::inverse, NTT::Type::standard);
    FusedLde::LDE_launch(stream, out, in, shifts, log_size, 1);
    NTT::Base_dev_ptr(stream, out, log_size + 1, NTT::InputOutputOrder::RN, NTT::Direction::forward,
                      NTT::Type::standard);
  }
  return cudaGetLastError();
}
#endif
#endif
