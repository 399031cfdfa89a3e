#pragma once

#include "launch/op.hpp"
#include "ops/point_ntt/kernels.hpp"
#include "ops/point_ntt/table.hpp"

namespace zks {

template <CurveGroup G>
class TypedPointNttTable final : public PointNttTable {
  using Point = AffineOf<G>;
  using Scalar = typename G::Scalar;

 public:
  void butterflies(Stream& stream, const Span& points, const PointColumns& columns,
                   const Span& twiddles) const override {
    Op op(stream, Length::kLong);
    const PointButterflies<G> first{op.write<Point>(points), op.read<Scalar>(twiddles), columns, 0, endomorphism()};
    op.run([first](Launch on) {
      for (PointButterflies<G> kernel = first; kernel.stage < kernel.columns.log_rows; ++kernel.stage) {
        for_each(on, kernel.columns.points() / 2, kernel);
      }
    });
  }

  void scale(Stream& stream, const Span& points, const PointColumns& columns, const Span& factors) const override {
    Op op(stream, Length::kLong);
    op.for_each(columns.points(),
                ScalePoints<G>{op.write<Point>(points), op.read<Scalar>(factors), columns, endomorphism()});
  }

  void reverse(Stream& stream, const Span& points, const PointColumns& columns) const override {
    Op op(stream, length_for(points.size()));
    op.for_each(columns.points(), ReversePoints<G>{op.write<Point>(points), columns});
  }

 private:
  static const Endomorphism<G>& endomorphism() {
    static const Endomorphism<G> instance;
    return instance;
  }
};

}  // namespace zks
