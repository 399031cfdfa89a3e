// The reduction on tensor cores, with their products taken on the host.
#include "ops/msm/reduction_matrix.hpp"

#include "support/rig.hpp"
#include "test_lists.hpp"

namespace zks::test {
namespace {

template <class P, int N = kWordsOf<P>>
Integer<N> reduce_by_matrix(const Integer<N>& low, const Integer<N>& high) {
  using Matrix = ReductionMatrix<P>;
  static const Matrix kMatrix = Matrix::make();
  Integer<N> digits[2];
  for (int step = 0; step < Matrix::kSteps; ++step) {
    uint32_t sums[8] = {};
    for (int column = 0; column < 8; ++column) {
      for (int byte = 0; byte < 4 * N; ++byte) {
        const int word = Matrix::word_for(step, byte / 16);
        const uint32_t of_matrix = kMatrix.words[word / 4][4 * column + byte / 4 % 4][word % 4];
        sums[column] += (of_matrix >> byte % 4 * 8 & 0xff) * (low.word[byte / 4] >> byte % 4 * 8 & 0xff);
      }
      EXPECT_LT(sums[column], 1U << 23);
    }
    for (int t = 0; t < 4; ++t) digits[step % 2].word[step / 2 * 4 + t] = join_columns(sums[2 * t], sums[2 * t + 1]);
  }
  return Matrix::finish(digits[0], digits[1], high);
}

template <class P, int N = kWordsOf<P>>
void check_reduction_matrix(uint32_t oracle_field) {
  using Int = Integer<N>;
  const Int one = Int::from_u64(1);
  const auto reduced = [](Int value) {
    while (!(value < P::kModulus)) value = value.minus(P::kModulus);
    return value;
  };
  std::vector<Int> lows(50);
  oracle_random(oracle_field, 1, {lows.data(), lows.size()});
  lows.insert(lows.end(), {Int{}, one, P::kModulus, Int{}.minus(one)});
  const Int largest = P::kModulus.doubled().minus(one);
  for (const Int& high : {Int{}, long_product(largest, largest).half(1)}) {
    for (const Int& low : lows) {
      // A Montgomery product by the integer one divides by R.
      Int expected = reduced(low);
      Int factor = one;
      oracle_map(oracle_field, OracleOp::OracleMul, {&expected, 1}, {&factor, 1});
      const Int result = reduce_by_matrix<P>(low, high);
      ASSERT_EQ(reduced(result), reduced(wrapping_add(expected, high)));
    }
  }
  // The largest sum of rows, the largest multiple of p that a word step adds, and the largest lazy product.
  const Int margin = P::kModulus.minus(long_product(largest, largest).half(1));
  ASSERT_GT(margin.word[N - 1], P::kModulus.word[N - 1] >> 17);
  static_assert(4 * N * 255 < 1 << 14);
}

TEST(ReductionMatrices, DivideByRAndLeaveProductsLazyInEveryBaseField) {
  for_each_curve([]<CurveGroup G>(uint32_t /*field*/, uint32_t g1) {
    if constexpr (kHeadroomOf<typename G::Base::Params> >= kLazyHeadroom)
      check_reduction_matrix<typename G::Base::Params>(g1);
  });
}

}  // namespace
}  // namespace zks::test
