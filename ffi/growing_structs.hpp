// The structs that start with `struct_size`. A caller's may be from any release: older and shorter, or newer and
// longer.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "call.hpp"

namespace zks::ffi {

// Its size in the first release that had it. These never change.
template <class T>
inline constexpr size_t kFirstSize = 0;
template <>
inline constexpr size_t kFirstSize<zks_device_properties> = 304;
template <>
inline constexpr size_t kFirstSize<zks_memory_usage> = 32;
template <>
inline constexpr size_t kFirstSize<zks_ntt_plan> = 120;
template <>
inline constexpr size_t kFirstSize<zks_poly_scan_request> = 104;
template <>
inline constexpr size_t kFirstSize<zks_poly_evaluation> = 96;
template <>
inline constexpr size_t kFirstSize<zks_poly_combination> = 88;
template <>
inline constexpr size_t kFirstSize<zks_poly_linear_division> = 104;
template <>
inline constexpr size_t kFirstSize<zks_poly_vanishing_division> = 96;
template <>
inline constexpr size_t kFirstSize<zks_poly_sort_request> = 64;
template <>
inline constexpr size_t kFirstSize<zks_poly_count_request> = 88;
template <>
inline constexpr size_t kFirstSize<zks_bases_options> = 40;
template <>
inline constexpr size_t kFirstSize<zks_msm_request> = 104;
template <>
inline constexpr size_t kFirstSize<zks_small_msm_request> = 120;
template <>
inline constexpr size_t kFirstSize<zks_point_ntt_request> = 48;
template <>
inline constexpr size_t kFirstSize<zks_kzg_setup> = 64;
template <>
inline constexpr size_t kFirstSize<zks_kzg_commit_request> = 72;
template <>
inline constexpr size_t kFirstSize<zks_kzg_open_request> = 120;
template <>
inline constexpr size_t kFirstSize<zks_kzg_cells_request> = 96;
template <>
inline constexpr size_t kFirstSize<zks_kzg_recover_request> = 128;
template <>
inline constexpr size_t kFirstSize<zks_sparse_setup> = 64;
template <>
inline constexpr size_t kFirstSize<zks_sparse_request> = 64;
template <>
inline constexpr size_t kFirstSize<zks_groth16_setup> = 312;
template <>
inline constexpr size_t kFirstSize<zks_groth16_request> = 192;
template <>
inline constexpr size_t kFirstSize<zks_mixed_product> = 88;
template <>
inline constexpr size_t kFirstSize<zks_point_encoding> = 32;
template <>
inline constexpr size_t kFirstSize<zks_sharded_request> = 176;
template <>
inline constexpr size_t kFirstSize<zks_matrix> = 64;
template <>
inline constexpr size_t kFirstSize<zks_graph> = 72;
template <>
inline constexpr size_t kFirstSize<zks_expression_request> = 88;
template <>
inline constexpr size_t kFirstSize<zks_eq_request> = 64;
template <>
inline constexpr size_t kFirstSize<zks_bind_request> = 80;
template <>
inline constexpr size_t kFirstSize<zks_sumcheck_request> = 80;
template <>
inline constexpr size_t kFirstSize<zks_poseidon2_setup> = 104;
template <>
inline constexpr size_t kFirstSize<zks_hash_rows_request> = 48;
template <>
inline constexpr size_t kFirstSize<zks_grind_request> = 48;
template <>
inline constexpr size_t kFirstSize<zks_merkle_setup> = 56;
template <>
inline constexpr size_t kFirstSize<zks_merkle_shape> = 48;
template <>
inline constexpr size_t kFirstSize<zks_merkle_opening> = 80;
template <>
inline constexpr size_t kFirstSize<zks_fri_reduction> = 80;
template <>
inline constexpr size_t kFirstSize<zks_fri_folding> = 96;
template <>
inline constexpr size_t kFirstSize<zks_commit_request> = 64;
template <>
inline constexpr size_t kFirstSize<zks_quotient_request> = 136;

template <class T>
size_t callers_size(const T* pointer, const char* name) {
  static_assert(kFirstSize<T> > 0 && kFirstSize<T> <= sizeof(T));
  constexpr size_t kImplausible = 4096;
  const size_t size = required(reinterpret_cast<const size_t*>(pointer), name);
  if (size < kFirstSize<T> || size > kImplausible) {
    fail(Status::kInvalidArgument, name, "->struct_size is ", size, " but should be ", sizeof(T));
  }
  return size;
}

// The members that an older struct lacks are zero. A newer one is accepted if it asks for nothing new.
template <class T>
T read_struct(const T* pointer, const char* name) {
  const size_t size = callers_size(pointer, name);
  const size_t known = std::min(size, sizeof(T));
  const auto* bytes = reinterpret_cast<const uint8_t*>(pointer);
  T value{};
  std::memcpy(&value, bytes, known);
  if (value.reserved != 0 || std::any_of(bytes + known, bytes + size, std::identity())) {
    fail(Status::kUnsupported, name, " sets a member that ABI version ", ZKS_ABI_VERSION, " does not have");
  }
  return value;
}

// Writes the members that both sides know, but for `struct_size`. The rest of a newer struct stays as it is.
template <class T>
void write_struct(T* pointer, const char* name, T value) {
  value.struct_size = callers_size(pointer, name);
  std::memcpy(pointer, &value, std::min(value.struct_size, sizeof(T)));
}

}  // namespace zks::ffi
