// What a type must do to serve as the core of a sponge or of a compression function.
#pragma once

#include "../field/concepts.hpp"

namespace zks {

// It holds its own constants, so that a kernel can take it by value. The state's elements are canonical.
template <class P>
concept FieldPermutation =
    ElementField<typename P::Element> && std::is_trivially_copyable_v<P> &&
    requires(const P permutation, typename P::Element (&state)[P::kWidth]) { permutation.permute(state); };

}  // namespace zks
