#include "ops/vec/sharded.hpp"

#include "ops/vec/reduce.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

// Vectors of one field in several layouts, with the oracle's arithmetic on them.
class ShardedVec : public OnBackend {
 protected:
  // Consecutive with an empty shard, cyclic, striped, and whole.
  void in_every_layout(size_t length, const std::function<void()>& check) {
    const std::vector<size_t> layouts[] = {
        {length / 3, 0, length - length / 3 + 1}, std::vector<size_t>(8, 1), {3, 1, 2}, {1}};
    for (const FieldId field : kAllFields) {
      for (const std::vector<size_t>& runs : layouts) {
        SCOPED_TRACE(testing::Message() << entry_of(field).name << " in " << runs.size() << " shards, first run "
                                        << runs[0]);
        field_ = field;
        runs_ = runs;
        if (set_.size() != runs.size()) set_ = streams(runs.size());
        length_ = length;
        check();
      }
    }
  }

  size_t bytes() const { return element_bytes(field_); }
  Data random(uint64_t seed) const { return random_elements(field_, seed, length_); }
  Data at(const Data& data, size_t index) const { return part(data, index * bytes(), bytes()); }
  Data times(const Data& a, const Data& b) const { return reference_map(field_, OracleOp::OracleMul, a, b); }
  Data plus(const Data& a, const Data& b) const { return reference_map(field_, OracleOp::OracleAdd, a, b); }

  Data total(const Data& data) const {
    Data sum(bytes());
    for (size_t i = 0; i < data.size() / bytes(); ++i) sum = plus(sum, at(data, i));
    return sum;
  }

  ShardedVector sharded(const Data& data, FieldId field) const {
    ShardedVector vector = dealt(set_, length_, runs_, element_bytes(field));
    redistribute(vector, {{host(data)}});
    return vector;
  }
  ShardedVector sharded(const Data& data) const { return sharded(data, field_); }

  FieldId field_{};
  size_t length_ = 0;
  std::vector<size_t> runs_;
  CudaStreams set_;

  void TearDown() override { set_.clear(); }
};

INSTANTIATE_TEST_SUITE_P(On, ShardedVec, testing::Values("cpu", "gpu", "strict_islands"),
                         [](const auto& backend) { return std::string(backend.param); });

TEST_P(ShardedVec, ElementwiseOperations) {
  in_every_layout(21, [&] {
    const Data a = random(1);
    const Data b = random(2);
    const ShardedVector x = sharded(a);
    const ShardedVector y = sharded(b);
    map_sharded(field_, Pointwise::kMultiply, x, std::array{x, y}, {});
    ASSERT_TRUE(same(gathered(x), times(a, b)));
    invert_sharded(field_, y, y);
    map_sharded(field_, Pointwise::kMultiply, x, std::array{x, y}, {});
    ASSERT_TRUE(same(gathered(x), a));

    const FieldId base = entry_of(field_).base;
    const Data small = random_elements(base, 3, length_);
    Data embedded(a.size());
    for (size_t i = 0; i < length_; ++i)
      std::copy_n(&small[i * element_bytes(base)], element_bytes(base), &embedded[i * bytes()]);
    multiply_mixed_sharded(field_, y, x, sharded(small, base));
    ASSERT_TRUE(same(gathered(y), times(a, embedded)));
    scale_base_sharded(field_, y, sharded(small, base), element_at(field_, a, 0));
    ASSERT_TRUE(same(gathered(y), times(joined(std::vector(length_, at(a, 0))), embedded)));
  });
}

TEST_P(ShardedVec, PowersAndReversals) {
  in_every_layout(32, [&] {
    const Data a = random(1);
    const Data constants = random(2);
    std::vector<Data> powers{at(constants, 0)};
    while (powers.size() < length_) powers.push_back(times(powers.back(), at(constants, 1)));
    for (const Order order : {Order::kNatural, Order::kBitReversed}) {
      const ShardedVector x = sharded(a);
      multiply_by_powers_sharded(field_, x, x, element_at(field_, constants, 0), element_at(field_, constants, 1),
                                 order);
      const Data factors = order == Order::kNatural ? joined(powers) : bit_reversed(joined(powers), bytes());
      ASSERT_TRUE(same(gathered(x), times(a, factors)));
    }
    for (const size_t width : {1, 16}) {
      const ShardedVector x = sharded(a);
      bit_reverse_sharded(field_, x, x, width);
      ASSERT_TRUE(same(gathered(x), bit_reversed(a, width * bytes())));
    }
  });
}

TEST_P(ShardedVec, SumsEvaluationsAndQuotients) {
  for (const size_t length : {0, 5, 70}) {
    in_every_layout(length, [&] {
      const Data a = random(1);
      const Data b = random(2);
      const ShardedVector x = sharded(a);
      const Data value(bytes(), 1);
      const Span on_device = upload(*set_.back(), value);
      sum_sharded(field_, on_device, x);
      ASSERT_TRUE(same(download(on_device), total(a)));
      dot_sharded(field_, host(value), x, sharded(b));
      ASSERT_TRUE(same(value, total(times(a, b))));

      const Data point = random_elements(field_, 3, 1);
      std::vector<Data> quotient(length);
      Data horner(bytes());
      for (size_t i = length; i-- > 0;) horner = plus(times(quotient[i] = horner, point), at(a, i));
      evaluate_sharded(field_, host(value), x, element_at(field_, point, 0));
      ASSERT_TRUE(same(value, horner));
      for (const ShardedVector& out : {sharded(b), x}) {
        fill(*set_.back(), on_device, 1);
        divide_by_linear_sharded(field_, out, on_device, x, element_at(field_, point, 0));
        ASSERT_TRUE(same(joined({gathered(out), download(on_device)}), joined({joined(quotient), horner})));
      }
    });
  }
}

TEST_P(ShardedVec, ASumOfSeveralLevels) {
  const Data a = random_elements(kGoldilocks, 1, 70'001);
  unsigned __int128 expected = 0;
  for (size_t i = 0; i < a.size(); i += 8) expected += load<uint64_t>(&a[i]);
  const std::vector<Span> shards = even_shards(streams(2), 70'001, 8);
  scatter(host(a), {}, shards);
  uint64_t sum = 0;
  sum_sharded(kGoldilocks, Span::pageable(&sum, 8), {shards});
  EXPECT_EQ(sum, static_cast<uint64_t>(expected % 0xffffffff00000001));
}

TEST_P(ShardedVec, AllReduceAndReduceScatter) {
  in_every_layout(13, [&] {
    std::vector<Span> addends;
    Data expected(length_ * bytes());
    for (const auto& stream : set_) {
      expected = plus(expected, random(addends.size()));
      addends.push_back(upload(*stream, random(addends.size())));
    }
    const std::vector<Span> shards = even_shards(set_, length_, bytes());
    const std::vector<Span> replicas = even_shards(set_, set_.size(), expected.size());
    reduce_scatter(field_, shards, addends);
    all_reduce(field_, replicas, addends);
    ASSERT_TRUE(same(gathered(shards), expected));
    for (const Span& replica : replicas) ASSERT_TRUE(same(download(replica), expected));
  });
}

TEST_P(ShardedVec, UnlikeOperandsAreNamedAndChangeNothing) {
  const CudaStreams set = streams(2);
  const Data data = random_elements(kBabyBear, 1, 8);
  const ShardedVector x = dealt(set, 8, {4, 4}, 4);
  redistribute(x, {{host(data)}});
  const auto add = [&](const ShardedVector& y) {
    return [&, y] { map_sharded(kBabyBear, Pointwise::kAdd, x, std::array{x, y}, {}); };
  };
  EXPECT_TRUE(fails(add(dealt(set, 8, {1, 1}, 4)), Status::kInvalidArgument, {"output and b", "redistribute"}));
  EXPECT_TRUE(fails(add(dealt(set, 8, {3, 5}, 4)), Status::kInvalidArgument, {"redistribute"}));
  EXPECT_TRUE(fails(add(dealt(set, 9, {4, 5}, 4)), Status::kLengthMismatch, {"8", "9"}));
  EXPECT_TRUE(fails(add(dealt(set, 16, {1, 1}, 2)), Status::kLengthMismatch, {"cuts an element"}));
  if (&set[0]->device() != &set[1]->device()) {
    EXPECT_TRUE(fails(add(dealt(CudaStreams{set[0], set[0]}, 8, {4, 4}, 4)), Status::kWrongDevice, {"b is on"}));
  }
  const std::vector<Span> uneven{upload(*set[0], Data(8)), upload(*set[1], Data(12))};
  EXPECT_TRUE(fails([&] { reduce_scatter(kBabyBear, x.shards, uneven); }, Status::kLengthMismatch, {"3", "2"}));
  EXPECT_TRUE(same(gathered(x), data));
}

}  // namespace
}  // namespace zks::test
