#include "ops/sparse/sparse_matrix.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_SHARDED_SUITE(Sparse);

struct Term {
  uint32_t row;
  uint32_t column;
  Data coefficient;
};

Data records_of(const std::vector<Term>& terms) {
  Data records;
  for (const Term& term : terms) {
    const auto* place = reinterpret_cast<const uint8_t*>(&term.row);
    records.insert(records.end(), place, place + 2 * sizeof(uint32_t));
    records.insert(records.end(), term.coefficient.begin(), term.coefficient.end());
  }
  return records;
}

// Row 1 is empty and row 2 is cut twice. The coefficients are one, minus one, zero, and a few others that repeat.
std::vector<Term> random_terms(FieldId field, uint32_t rows, uint32_t columns) {
  const size_t bytes = element_bytes(field);
  const Data some = random_elements(field, 1, 1);
  const Data one =
      reference_map(field, OracleOp::OracleMul, some, reference_map(field, OracleOp::OracleInvert, some, some));
  const Data palette = joined(
      {one, reference_map(field, OracleOp::OracleSub, Data(bytes), one), Data(bytes), random_elements(field, 2, 4)});
  std::mt19937 random(3);
  std::vector<Term> terms;
  while (terms.size() < 2400) {
    const auto row = static_cast<uint32_t>(random() % 2 == 0 ? 2 : random() % rows);
    if (row != 1)
      terms.push_back({row, static_cast<uint32_t>(random() % columns), part(palette, random() % 7 * bytes, bytes)});
  }
  return terms;
}

Data reference_product(FieldId field, const std::vector<Term>& terms, size_t rows, const Data& vector) {
  const size_t bytes = element_bytes(field);
  std::vector<Data> sums(rows, Data(bytes));
  for (const auto& [row, column, coefficient] : terms) {
    const Data product = reference_map(field, OracleOp::OracleMul, coefficient, part(vector, column * bytes, bytes));
    sums[row] = reference_map(field, OracleOp::OracleAdd, sums[row], product);
  }
  return joined(sums);
}

TEST_P(Sparse, ProductsInEveryField) {
  constexpr uint32_t kRows = 61;
  constexpr uint32_t kColumns = 23;
  for (const FieldId field : kAllFields) {
    const size_t bytes = element_bytes(field);
    const std::vector<Term> terms = random_terms(field, kRows, kColumns);
    const Data vector = random_elements(field, 4, kColumns);
    const Data expected = reference_product(field, terms, kRows, vector);
    for (const size_t count : {1, 3, 8}) {
      const CudaStreams set = streams(count);
      const SparseMatrix matrix(set, {field, kRows, kColumns}, {host(records_of(terms))});
      const std::vector<Span> in_place = even_shards(set, kRows, bytes);
      matrix.multiply({in_place}, {{upload(*set.back(), vector)}});
      EXPECT_TRUE(same(gathered(in_place), expected)) << entry_of(field).name;

      const ShardedVector cyclic = dealt(set, kColumns, std::vector<size_t>(count, 1), bytes);
      redistribute(cyclic, {{host(vector)}});
      Data on_host(expected.size());
      matrix.multiply({{host(on_host)}}, cyclic);
      EXPECT_TRUE(same(on_host, expected));

      const ShardedVector striped = dealt(set, kRows, std::vector<size_t>(count, 2), bytes);
      matrix.multiply(striped, {{host(vector)}});
      EXPECT_TRUE(same(gathered(striped), expected));
    }
  }
}

// Its coefficients are numbered in several runs, and it is cut three times.
TEST_P(Sparse, ARowOfManyTerms) {
  constexpr uint32_t kColumns = 150'000;
  const Data coefficients = random_elements(kGoldilocks, 1, kColumns);
  const Data vector = random_elements(kGoldilocks, 2, kColumns);
  std::vector<Term> terms;
  for (uint32_t column = 0; column < kColumns; ++column)
    terms.push_back({1, column, part(coefficients, column * 8, 8)});
  Data sums = reference_map(kGoldilocks, OracleOp::OracleMul, coefficients, vector);
  sums.resize(std::bit_ceil(sums.size()));
  for (size_t half = sums.size() / 2; half >= 8; half /= 2)
    sums = reference_map(kGoldilocks, OracleOp::OracleAdd, part(sums, 0, half), part(sums, half, half));

  Data product(16);
  SparseMatrix(streams(2), {kGoldilocks, 2, kColumns}, {host(records_of(terms))})
      .multiply({{host(product)}}, {{host(vector)}});
  EXPECT_TRUE(same(product, joined({Data(8), sums})));
}

TEST_P(Sparse, MistakesAreNamed) {
  const CudaStreams set = streams(2);
  const auto load = [&](const Term& term) {
    return [&, term] { SparseMatrix(set, {kBn254, 3, 2}, {host(records_of({{0, 0, Data(32)}, term}))}); };
  };
  EXPECT_TRUE(fails(load({3, 1, Data(32)}), Status::kInvalidArgument, {"term 1", "row 3", "3 rows"}));
  EXPECT_TRUE(fails(load({2, 2, Data(32)}), Status::kInvalidArgument, {"term 1", "column 2", "2 columns"}));
  EXPECT_TRUE(fails(load({2, 1, Data(32, 0xff)}), Status::kInvalidElement, {"term 1", "not reduced"}));
  const SparseMatrix empty(set, {kBn254, 3, 2}, {});
  Data product(96, 1);
  EXPECT_TRUE(
      fails([&] { empty.multiply({{host(product)}}, {{host(Data(32))}}); }, Status::kLengthMismatch, {"vector"}));
  EXPECT_EQ(product, Data(96, 1));
  empty.multiply({{host(product)}}, {{host(Data(64))}});
  EXPECT_EQ(product, Data(96));
}

}  // namespace
}  // namespace zks::test
