// What a zks_scalar_form says.
#pragma once

#include "arguments.hpp"
#include "ops/msm/scalar_width.hpp"
#include "ops/numbers/group_table.hpp"

namespace zks::ffi {

inline ScalarWidth width_of(zks_scalar_form form) {
  const zks_scalar_form type = choice<ZKS_SCALAR_I128>(form & low_mask(ZKS_SCALAR_BOUND_SHIFT), "form");
  const uint32_t bound = form >> ZKS_SCALAR_BOUND_SHIFT;
  ScalarWidth width{.is_signed = type >= ZKS_SCALAR_I8};
  if (bound > width.bound)
    fail(Status::kInvalidArgument, "the bound on the scalars must be 1 to ", width.bound, " bits");
  if (bound != 0) width.bound = bound;
  if (type >= ZKS_SCALAR_U8) width.bytes = 1U << (type - (width.is_signed ? ZKS_SCALAR_I8 : ZKS_SCALAR_U8));
  return width;
}

inline ScalarForm form_of(zks_scalar_form form) {
  return (form & low_mask(ZKS_SCALAR_BOUND_SHIFT)) == ZKS_SCALAR_MONTGOMERY ? ScalarForm::kMontgomery
                                                                            : ScalarForm::kPlain;
}

// For every call but an MSM.
inline ScalarForm full_width_form(zks_scalar_form form) {
  if (const ScalarWidth width = width_of(form); !width.is_full() || width.may_exceed_bound())
    fail(Status::kInvalidArgument, "form is that of small scalars, but this call takes only 256-bit ones");
  return form_of(form);
}

}  // namespace zks::ffi
