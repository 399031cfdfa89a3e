#include "ops/ntt/ntt.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SUITE_ON(MatrixNtt, "cpu", "gpu", "strict_islands");

constexpr size_t kColumns = 5;

ShardedMatrix whole(FieldId field, const Data& columns) {
  const size_t bytes = element_bytes(field);
  return {{host(columns)}, columns.size() / bytes / kColumns, kColumns, bytes, Major::kColumn};
}

// Bit 0 of `layout` is the major, and bit 1 the split.
ShardedMatrix scattered(StreamSet set, const ShardedMatrix& from, int layout) {
  ShardedMatrix to = from;
  to.major = static_cast<Major>(layout % 2);
  to.split = static_cast<Split>(layout / 2);
  const size_t lines = to.split == Split::kByRows ? to.rows : to.columns;
  to.shards = even_shards(set, lines, total_bytes(from.shards) / lines);
  copy_matrix(to, from);
  return to;
}

Data columns_of(FieldId field, const ShardedMatrix& matrix) {
  Data columns(total_bytes(matrix.shards));
  copy_matrix(whole(field, columns), matrix);
  return columns;
}

TEST_P(MatrixNtt, TransformsAndExtendsInEveryLayout) {
  const CudaStreams all = streams(8);
  size_t turn = 0;
  for (const FieldId field : kTransformFields) {
    const Domain small = Domain::standard(field, 4);
    Domain large = Domain::standard(field, 6);
    large.shift = element_at(field, random_elements(field, 9, 1), 0);
    std::vector<Data> coefficients;
    std::vector<Data> values;
    std::vector<Data> extended;
    for (size_t column = 0; column < kColumns; ++column) {
      const Data own = coefficients.emplace_back(random_elements(field, column, 16));
      values.push_back(reference_ntt(field, own, small.shift));
      extended.push_back(
          bit_reversed(reference_ntt(field, joined({own, Data(3 * own.size())}), large.shift), element_bytes(field)));
    }
    for (int layout = 0; layout < 4; ++layout) {
      const StreamSet set = StreamSet(all).first(std::array{1, 3, 8}[turn++ % 3]);
      const ShardedMatrix matrix = scattered(set, whole(field, joined(coefficients)), layout);
      transform_matrix(matrix, {small, {}, {}}, Direction::kForward);
      ASSERT_TRUE(same(columns_of(field, matrix), joined(values)));
      for (int out_layout = 0; out_layout < 4; ++out_layout) {
        const ShardedMatrix out = scattered(set, whole(field, Data(joined(extended).size())), out_layout);
        extend_matrix(out, matrix, {large, {Order::kNatural, Order::kBitReversed}, {}}, 2);
        ASSERT_TRUE(same(columns_of(field, out), joined(extended))) << layout << " to " << out_layout;
      }
      transform_matrix(matrix, {small, {}, {}}, Direction::kInverse);
      ASSERT_TRUE(same(columns_of(field, matrix), joined(coefficients)));
    }
  }
}

TEST_P(MatrixNtt, BadShapesAreNamed) {
  const ShardedMatrix matrix = scattered(streams(2), whole(kBabyBear, Data(16 * kColumns * 4)), 0);
  const auto plan = [](FieldId field, uint32_t log_size) { return NttPlan{Domain::standard(field, log_size), {}, {}}; };
  EXPECT_TRUE(
      fails([&] { transform_matrix(matrix, plan(kBabyBear, 5), {}); }, Status::kLengthMismatch, {"16 rows", "32"}));
  EXPECT_TRUE(
      fails([&] { transform_matrix(matrix, plan(kBn254, 4), {}); }, Status::kInvalidArgument, {"4 bytes", "32"}));
  EXPECT_TRUE(
      fails([&] { extend_matrix(matrix, matrix, plan(kBabyBear, 4), 0); }, Status::kInvalidArgument, {"overlaps"}));
}

// The shortest column that two devices share.
TEST(StrictHostColumn, IsShardedOnlyWhereThatPaysAndFits) {
  const Domain domain = Domain::standard(kGoldilocks, 22);
  const Data coefficients = random_elements(kGoldilocks, 1, domain.size());
  const Data expected = reference_ntt(kGoldilocks, coefficients, domain.shift);
  for (const auto& [peers, limit, devices] :
       {std::tuple{true, SIZE_MAX, 2}, {false, SIZE_MAX, 1}, {true, 20 << 20, 1}}) {
    Strict strict({.peers = peers});
    const CudaStreams set = strict.tested_streams({0, 1, 2});
    set[1]->device().account().set_limit(limit);
    const Data column = coefficients;
    strict.driver().take_traffic();
    transform(set, {domain, {}, {}}, Direction::kForward, host(column), host(column));
    EXPECT_EQ(std::ssize(strict.driver().take_traffic().sent), devices);
    EXPECT_TRUE(same(column, expected));
  }
}

}  // namespace
}  // namespace zks::test
