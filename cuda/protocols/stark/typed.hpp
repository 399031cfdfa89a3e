#pragma once

#include "protocols/stark/table.hpp"

namespace zks {

template <ElementField F>
class TypedStarkTable final : public StarkTable {
 public:
  void launch(Op& op, const stark::SelectorsPass& pass, const Element& last_point) const override {
    op.for_each(pass.rows, stark::Selectors<F>{pass, last_point.as<F>()});
  }
};

}  // namespace zks
