#include "ops/vec/vec.hpp"

#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(Vec);

using enum OracleOp;

constexpr size_t kLengths[] = {0, 1, 31, 33, 1025, 2500};

Data repeated(const Data& element, size_t count) { return joined(std::vector<Data>(count, element)); }

Data one_of(FieldId field) {
  const Data any = random_elements(field, 1, 1);
  return reference_map(field, OracleMul, any, reference_map(field, OracleInvert, any, any));
}

// Uniform, but for a zero, a one, a minus one, and in Goldilocks values above p.
Data with_edges(FieldId field, uint64_t seed, size_t count) {
  const Data zero(element_bytes(field));
  Data edges = joined({zero, one_of(field), reference_map(field, OracleSub, zero, one_of(field))});
  if (entry_of(field).base == kGoldilocks) {
    edges = joined({edges, Data(zero.size(), 0xff), repeated({1, 0, 0, 0, 0xff, 0xff, 0xff, 0xff}, zero.size() / 8)});
  }
  Data data = random_elements(field, seed, count);
  std::mt19937 random(seed);
  for (size_t i = 0; i < std::min<size_t>(count, 60); ++i) {
    std::copy_n(&edges[random() % (edges.size() / zero.size()) * zero.size()], zero.size(), &data[i * zero.size()]);
  }
  return data;
}

TEST_P(Vec, PointwiseOperationsMatchTheReference) {
  for (const FieldId field : kAllFields) {
    for (const size_t length : kLengths) {
      const Data a = with_edges(field, 1, length);
      const Data b = with_edges(field, 2, length);
      const Data c = with_edges(field, 3, length);
      const Data factor = random_elements(field, 4, 1);
      const auto run = [&](Pointwise op) {
        const Span inout = upload(stream(), a);
        map_elements(stream(), field, op, inout, inout, input_count(op) > 1 ? upload(stream(), b) : Span(),
                     input_count(op) > 2 ? upload(stream(), c) : Span(), element_at(field, factor, 0));
        return download(inout);
      };
      const Data product = reference_map(field, OracleMul, a, b);
      EXPECT_TRUE(same(run(Pointwise::kAdd), reference_map(field, OracleAdd, a, b)));
      EXPECT_TRUE(same(run(Pointwise::kSubtract), reference_map(field, OracleSub, a, b)));
      EXPECT_TRUE(same(run(Pointwise::kMultiply), product));
      EXPECT_TRUE(same(run(Pointwise::kScale), reference_map(field, OracleMul, a, repeated(factor, length))));
      EXPECT_TRUE(
          same(run(Pointwise::kMulSubScale),
               reference_map(field, OracleMul, reference_map(field, OracleSub, product, c), repeated(factor, length))));

      // Read as a stored form, the integer 1 is 1 / R.
      Data unit(factor.size());
      unit[0] = 1;
      const Data r = reference_map(field, OracleInvert, unit, unit);
      EXPECT_TRUE(same(run(Pointwise::kFromMontgomery), reference_map(field, OracleMul, a, repeated(unit, length))));
      EXPECT_TRUE(same(run(Pointwise::kToMontgomery), reference_map(field, OracleMul, a, repeated(r, length))));

      const Span inverted = upload(stream(), a);
      invert_elements(stream(), field, inverted, inverted);
      EXPECT_TRUE(same(download(inverted), reference_map(field, OracleInvert, a, a)));
    }
  }
}

TEST_P(Vec, MixedProductsEqualThoseWithTheBaseEmbedded) {
  for (const FieldId field : kAllFields) {
    const size_t bytes = element_bytes(field);
    const size_t base_bytes = element_bytes(entry_of(field).base);
    for (const size_t length : kLengths) {
      const Data extension = with_edges(field, 1, length);
      const Data base = with_edges(entry_of(field).base, 2, length);
      Data embedded(extension.size());
      if (length > 0) copy_rect(embedded.data(), base.data(), {base_bytes, length, bytes, base_bytes});
      const Span inout = upload(stream(), extension);
      multiply_mixed(stream(), field, inout, inout, upload(stream(), base));
      EXPECT_TRUE(same(download(inout), reference_map(field, OracleMul, extension, embedded)));
      const Data factor = random_elements(field, 3, 1);
      for (const Span& one_for_all : {host(factor), upload(stream(), factor)}) {
        multiply_mixed(stream(), field, inout, one_for_all, upload(stream(), base));
        EXPECT_TRUE(same(download(inout), reference_map(field, OracleMul, repeated(factor, length), embedded)));
      }
    }
    const Span three = upload(stream(), Data(3 * bytes));
    EXPECT_TRUE(fails([&] { multiply_mixed(stream(), field, three, three, upload(stream(), Data(2 * base_bytes))); },
                      Status::kLengthMismatch, {"base has length 2"}));
  }
}

TEST_P(Vec, PowersInBothOrders) {
  for (const FieldId field : kAllFields) {
    const Data constants = random_elements(field, 1, 2);
    const size_t bytes = element_bytes(field);
    std::vector<Data> powers{part(constants, 0, bytes)};
    while (powers.size() < 1025)
      powers.push_back(reference_map(field, OracleMul, powers.back(), part(constants, bytes, bytes)));
    for (const size_t length : {0, 1, 2, 7, 16, 17, 1024, 1025}) {
      for (const Order order : {Order::kNatural, Order::kBitReversed}) {
        if (order == Order::kBitReversed && !std::has_single_bit(length)) continue;
        const Data data = with_edges(field, 2, length);
        const Data factors = part(joined(powers), 0, data.size());
        const Span inout = upload(stream(), data);
        multiply_by_powers(stream(), field, inout, inout, element_at(field, constants, 0),
                           element_at(field, constants, 1), order);
        EXPECT_TRUE(same(
            download(inout),
            reference_map(field, OracleMul, data, order == Order::kNatural ? factors : bit_reversed(factors, bytes))));
      }
    }
  }
}

TEST_P(Vec, EvaluationAndDivisionFollowHornersRule) {
  for (const FieldId field : kAllFields) {
    const size_t bytes = element_bytes(field);
    const Data point = random_elements(field, 1, 1);
    for (const size_t length : kLengths) {
      const Data coefficients = with_edges(field, 2, length);
      Data value(bytes);
      Data quotient(coefficients.size());
      for (size_t i = length; i-- > 0;) {
        std::ranges::copy(value, &quotient[i * bytes]);
        value = reference_map(field, OracleAdd, reference_map(field, OracleMul, value, point),
                              part(coefficients, i * bytes, bytes));
      }
      const Span inout = upload(stream(), coefficients);
      const Data on_host(bytes, 1);
      evaluate(stream(), field, inout, element_at(field, point, 0), host(on_host));
      EXPECT_TRUE(same(on_host, value));
      const Span remainder = Span::allocate(stream(), bytes);
      divide_by_linear(stream(), field, inout, inout, element_at(field, point, 0), remainder);
      EXPECT_TRUE(same(download(inout), quotient));
      EXPECT_TRUE(same(download(remainder), value));
    }
  }
}

TEST_P(Vec, BitReversalAndTranspose) {
  for (const size_t bytes : {4, 8, 16, 32}) {
    for (uint32_t log_rows = 0; log_rows <= 13; ++log_rows) {
      for (const size_t width : {1, 3}) {
        const Data data = random_bytes(log_rows, width * bytes << log_rows);
        const Span in = upload(stream(), data);
        const Span out = Span::allocate(stream(), data.size());
        bit_reverse(stream(), bytes, out, in, width);
        bit_reverse(stream(), bytes, in, in, width);
        EXPECT_TRUE(same(download(out), bit_reversed(data, width * bytes)));
        EXPECT_TRUE(same(download(in), download(out)));
      }
    }
    for (const auto& [rows, width] : {std::pair<size_t, size_t>{1, 1}, {1, 70}, {70, 1}, {33, 65}, {64, 32}}) {
      const Data data = random_bytes(rows, rows * width * bytes);
      std::vector<Data> expected;
      for (size_t i = 0; i < rows * width; ++i)
        expected.push_back(part(data, (i % rows * width + i / rows) * bytes, bytes));
      const Span out = Span::allocate(stream(), data.size());
      transpose(stream(), bytes, out, upload(stream(), data), width);
      EXPECT_TRUE(same(download(out), joined(expected)));
    }
  }
}

TEST_P(Vec, BadOperandsAreErrorsThatLeaveTheData) {
  const Data data = random_elements(kBn254, 1, 6);
  const Span all = upload(stream(), data);
  const auto add = [&](const Span& out, const Span& b) {
    map_elements(stream(), kBn254, Pointwise::kAdd, out, out, b);
  };
  EXPECT_TRUE(
      fails([&] { add(all.slice(0, 64), all.from(96)); }, Status::kLengthMismatch, {"length 2", "b has length 3"}));
  EXPECT_TRUE(fails([&] { add(all.slice(0, 64), all.slice(32, 64)); }, Status::kInvalidArgument, {"overlaps"}));
  EXPECT_TRUE(fails([&] { add(all.slice(8, 64), all.slice(96, 64)); }, Status::kInvalidArgument, {"aligned"}));
  EXPECT_TRUE(fails([&] { add(all, host(data)); }, Status::kInvalidArgument, {"host memory"}));
  EXPECT_TRUE(fails([&] { bit_reverse(stream(), 32, all, all, 1); }, Status::kLengthMismatch, {"6", "power of two"}));
  EXPECT_TRUE(fails([&] { transpose(stream(), 32, all, all, 2); }, Status::kInvalidArgument, {"overlaps"}));
  EXPECT_TRUE(same(download(all), data));
}

}  // namespace
}  // namespace zks::test
