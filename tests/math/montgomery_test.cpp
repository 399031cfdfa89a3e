// The device's 32-bit products, run on the host's model of the carry flag.
#include "math/curve/bls12_377.hpp"
#include "support/rig.hpp"
#include "test_lists.hpp"

namespace zks::test {
namespace {

template <class P>
class Products {
  using Int = Integer<kWordsOf<P>>;

 public:
  explicit Products(uint32_t oracle_field) : field_(oracle_field) {}

  // `slack` is 2 where values may be lazy.
  void check(int slack) const {
    std::vector<Int> values(24);
    oracle_random(field_, 1, {values.data(), values.size()});
    const Int top = P::kModulus.minus(Int::from_u64(1));
    Int dense;
    std::ranges::fill(dense.word, UINT32_MAX);
    dense.word[kWordsOf<P> - 1] = P::kModulus.word[kWordsOf<P> - 1] - 1;
    values.insert(values.end(), {Int{}, Int::from_u64(1), Int::from_u64(UINT64_MAX), top, dense});
    if (slack == 2) values.insert(values.end(), {P::kModulus, wrapping_add(top, P::kModulus), dense.doubled()});

    for (const Int& a : values) {
      for (const Int& b : values) {
        const Int product = reference(OracleOp::OracleMul, a, b);
        ASSERT_EQ(reduced(Montgomery32<P>::product(a, b)), product);
        ASSERT_EQ(reduced(Montgomery64<P>::product(a, b)), product);
        if constexpr (kHeadroomOf<P> >= 3) check_product_sum(a, b, product);
        if constexpr (kHeadroomOf<P> >= kLazyHeadroom) check_lazy(a, b, product);
        if constexpr (kWordsOf<P> == 8) check_split(reduced(a), b, product);
      }
      ASSERT_EQ(reduced(Montgomery32<P>::reduce(a)), reference(OracleOp::OracleMul, a, Int::from_u64(1)));
      if (kHeadroomOf<P> >= 3) {
        ASSERT_EQ(reduced(Montgomery32<P>::square(a)), reference(OracleOp::OracleMul, a, a));
      }
    }

    // The second factor may be any words at all.
    std::ranges::fill(dense.word, UINT32_MAX);
    ASSERT_EQ(reduced(Montgomery32<P>::product(top, dense)), reference(OracleOp::OracleMul, top, dense));
    ASSERT_EQ(reduced(Montgomery32<P>::reduce(dense)), reference(OracleOp::OracleMul, Int::from_u64(1), dense));
    ASSERT_EQ(Montgomery32<P>::wide_product(dense, dense), Montgomery64<P>::wide_product(dense, dense));
    if (slack == 2) return;
    for (const Int& factor : values) check_split(factor, dense, reference(OracleOp::OracleMul, factor, dense));
    // The largest sum that a split product can meet.
    SplitFactor<kWordsOf<P>> largest;
    std::ranges::fill(largest.for_limb, top);
    ASSERT_EQ(Montgomery32<P>::split_product(dense, largest), Montgomery64<P>::split_product(dense, largest));
  }

 private:
  void check_product_sum(const Int& a, const Int& b, const Int& product) const {
    const Int sum = reference(OracleOp::OracleAdd, product, reference(OracleOp::OracleMul, b, b));
    const Int unreduced = Montgomery32<P>::product_sum(a, b, b, b);
    ASSERT_EQ(reduced(unreduced), sum);
    // Canonical operands need only one subtraction afterwards.
    ASSERT_TRUE(unreduced < P::kModulus.doubled() || !(a < P::kModulus) || !(b < P::kModulus));
  }

  void check_lazy(const Int& a, const Int& b, const Int& product) const {
    const Int square = reference(OracleOp::OracleMul, b, b);
    const Int sum = reference(OracleOp::OracleAdd, product, square);
    const auto first = Montgomery32<P>::wide_product(a, b);
    const auto second = Montgomery64<P>::wide_product(b, b);
    uint32_t borrow = 0;
    using Lazy = CoordinateField<P>;
    ASSERT_EQ(Lazy::from_reduced_sum(Lazy::reduce_wide(wrapping_add(first, second))).canonical().value, sum);
    ASSERT_EQ(Lazy::from_reduced_difference(Lazy::reduce_wide(wrapping_sub(first, second, borrow))).canonical().value,
              reference(OracleOp::OracleSub, product, square));
  }

  static void check_split(const Int& factor, const Int& other, const Int& expected) {
    const auto split = PrimeField<P>{factor}.as_split();
    ASSERT_EQ(reduce_once(Montgomery32<P>::split_product(other, split), P::kModulus), expected);
    ASSERT_EQ(reduce_once(Montgomery64<P>::split_product(other, split), P::kModulus), expected);
  }

  static Int reduced(Int value) {
    while (!(value < P::kModulus)) value = value.minus(P::kModulus);
    return value;
  }

  Int reference(OracleOp op, Int a, Int b) const {
    a = reduced(a);
    b = reduced(b);
    oracle_map(field_, op, {&a, 1}, {&b, 1});
    return a;
  }

  uint32_t field_;
};

TEST(Montgomery, BothFieldsOfEveryCurveMatchArkworks) {
  for_each_curve([]<CurveGroup G>(uint32_t field, uint32_t g1) {
    using BaseParams = typename G::Base::Params;
    Products<typename G::Scalar::Params>(field).check(1);
    Products<BaseParams>(g1).check(kHeadroomOf<BaseParams> >= kLazyHeadroom ? 2 : 1);
  });
}

TEST(Montgomery, DividesByPowersOfTwoPastOneWord) {
  using F = bls12_377::Fr;
  for (uint32_t bits = 1; bits <= F::Params::kTwoAdicity; ++bits) {
    F value;
    oracle_random(3, bits, {&value, 1});
    EXPECT_EQ((value.divided_by_pow2(bits) * F::from_u64(pow2(bits))).value, value.value) << bits;
  }
}

}  // namespace
}  // namespace zks::test
