#pragma once

#include "ops/fri/table.hpp"

namespace zks {

template <ExtensionField F>
class TypedFriTable final : public FriTable {
 public:
  void launch(Op& op, uint64_t rows, const fri::QuotientsPass& pass) const override {
    op.for_each(rows, fri::AddQuotients<F>{pass});
  }

  void launch(Op& op, uint64_t rows, const fri::FoldPass& pass) const override {
    op.for_each(rows, fri::Fold<F>{pass});
  }
};

}  // namespace zks
