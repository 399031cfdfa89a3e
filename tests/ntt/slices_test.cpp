// The arithmetic of slices, with the products of the tensor cores taken on the host.
#include "ops/ntt/slices.hpp"
#include "math/curve/bn254.hpp"
#include "ops/ntt/sliced.hpp"
#include "support/rig.hpp"
#include "test_lists.hpp"

namespace zks::test {
namespace {

struct Sliced {
  Slice of[kSlicesPerElement];

  static Sliced from(const U256& value, uint32_t top = 0) {
    Sliced sliced{};
    for (uint32_t t = 0; t < kSlicesPerElement; ++t) sliced.of[t] = {value.word[2 * t], value.word[2 * t + 1], top};
    return sliced;
  }

  Sliced plus(const Sliced& other, bool negated = false) const {
    Sliced sum{};
    for (uint32_t t = 0; t < kSlicesPerElement; ++t) sum.of[t] = negated ? of[t] - other.of[t] : of[t] + other.of[t];
    return sum;
  }

  Sliced times(const SliceMatrix& matrix) const {
    const auto bytes = reinterpret<std::array<uint8_t, sizeof(of)>>(of);
    uint32_t digits[kSlicesPerElement][SliceMatrix::kSteps] = {};
    for (uint32_t step = 0; step < SliceMatrix::kSteps; ++step) {
      for (uint32_t column = 0; column < 8; ++column) {
        for (uint32_t byte = 0; byte < bytes.size(); ++byte) {
          const uint32_t word = SliceMatrix::word_for(step, byte % sizeof(Slice) / 4);
          const uint32_t of_matrix = matrix.words[word / 4][4 * column + byte / sizeof(Slice)][word % 4];
          digits[column / 2][step] += (of_matrix >> byte % 4 * 8 & 0xff) * bytes[byte] << column % 2 * 8;
        }
      }
    }
    Sliced product{};
    for (uint32_t t = 0; t < kSlicesPerElement; ++t) product.of[t] = Slice::of_digits(digits[t]);
    return product;
  }
};

template <class P>
void check_slices(Stream& stream, FieldId field) {
  const auto data_of = [](U256 value) {
    while (!(value < P::kModulus)) value = value.minus(P::kModulus);
    Data data(sizeof(value));
    store(data.data(), value);
    return data;
  };
  const auto times = [&](const Data& a, const Data& b) { return reference_map(field, OracleOp::OracleMul, a, b); };
  const U256 all_ones = U256{}.minus(U256::from_u64(1));
  const Data one = data_of(PrimeField<P>::one().value);
  const Data word = data_of(PrimeField<P>::from_u64(pow2(32)).value);
  for (const Data& twiddle :
       {one, data_of(P::kModulus.minus(PrimeField<P>::one().value)), random_elements(field, 1, 1)}) {
    const Span made = Span::allocate(stream, sizeof(SliceMatrix));
    table_for<SlicedTable>(field).make_matrices(stream, made, upload(stream, twiddle));
    const auto matrix = reinterpret<SliceMatrix>(load<std::array<uint8_t, sizeof(SliceMatrix)>>(download(made).data()));
    for (const U256& input : {U256{}, all_ones, P::kModulus, load<U256>(random_bytes(2, sizeof(U256)).data())}) {
      // The path through a pass on which every product is subtracted, and each is of the value so far.
      Sliced value = Sliced::from(input);
      Data expected = data_of(input);
      for (uint32_t stage = 0; stage < Slicing::kLogPoints; ++stage) {
        value = value.plus(value.times(matrix), true);
        expected = reference_map(field, OracleOp::OracleSub, expected, times(expected, twiddle));
      }
      const U256 settled = settle<P>(value.plus(Sliced::from(SliceBias<P>::kLowWords, 1 << SliceBias<P>::kLogTop)).of);
      EXPECT_TRUE(settled < P::kModulus.doubled());
      EXPECT_TRUE(same(times(data_of(settled), word), expected));
    }
  }
}

TEST(Slices, APassMatchesArkworksInEveryField) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  for_each_curve([&]<CurveGroup G>(uint32_t field, uint32_t /*g1*/) {
    if (std::ranges::count(kTransformFields, FieldId{field}) != 0)
      check_slices<typename G::Scalar::Params>(*set[0], FieldId{field});
  });
}

TEST(Slices, NoProductOutgrowsTheBiasOrReachesTheSignByte) {
  SliceMatrix fullest{};
  std::memset(&fullest, 0xff, sizeof(fullest));
  const Sliced largest = Sliced::from(U256{}.minus(U256::from_u64(1)), UINT32_MAX).times(fullest);
  const uint32_t top = largest.of[0].top + 1;
  constexpr uint32_t kBias = 1 << SliceBias<bn254::Fr::Params>::kLogTop;
  EXPECT_LT(Slicing::kLogPoints * top, kBias);
  // What settles is below 2^20 in its top word, which keeps the result below p + 2^244.
  EXPECT_LT(kBias + Slicing::kLogPoints * top + 2, 1U << 20);
  EXPECT_LT(top << (Slicing::kLogPoints - 1), 1U << 20);
}

}  // namespace
}  // namespace zks::test
