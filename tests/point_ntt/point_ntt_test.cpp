#include "ops/point_ntt/point_ntt.hpp"

#include "ops/numbers/field_table.hpp"
#include "ops/point_ntt/table.hpp"
#include "support/known_setup.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(PointNtt);
ZKS_SHARDED_SUITE(ShardedPointNtt);

constexpr size_t kScalar = sizeof(U256);
constexpr size_t kPoint = 64;
constexpr Order kOrders[] = {Order::kNatural, Order::kBitReversed};

// The points before and after a forward transform, in natural order.
struct Column {
  Data coefficients;
  Data values;
};

Column column_of(GroupId group, const Domain& domain, const Data& logs) {
  return {times_generator(group, logs), times_generator(group, reference_ntt(domain.field, logs, domain.shift))};
}

void run(StreamSet set, GroupId group, const NttPlan& plan, Direction direction, const Span& points) {
  transform_points(set, group, plan, direction, {&points, 1});
}

void check_both_ways(StreamSet set, GroupId group, const Domain& domain, Orders orders, const Column& column) {
  const auto in = [&](Order order, const Data& points) {
    return order == Order::kNatural ? points : bit_reversed(points, point_bytes(group));
  };
  const Span points = upload(*set[0], in(orders.input, column.coefficients));
  run(set, group, {domain, orders}, Direction::kForward, points);
  EXPECT_TRUE(same(download(points), in(orders.output, column.values)));
  run(set, group, {domain, {orders.output, orders.input}}, Direction::kInverse, points);
  EXPECT_TRUE(same(download(points), in(orders.input, column.coefficients)));
}

TEST_P(PointNtt, EverySizeOrderAndShift) {
  for (const uint32_t log_size : {0, 1, 2, 4}) {
    for (const bool shifted : {false, true}) {
      Domain domain = Domain::standard(kBn254, log_size);
      if (shifted) domain.shift = element_at(kBn254, random_elements(kBn254, 2, 1), 0);
      const Column column = column_of(kBn254G1, domain, random_elements(kBn254, 1, domain.size()));
      for (const Order input : kOrders) {
        for (const Order output : kOrders) check_both_ways(streams(1), kBn254G1, domain, {input, output}, column);
      }
    }
  }
}

TEST_P(PointNtt, InfinityAndEqualAndOppositePointsInEveryGroup) {
  for (const GroupId group : groups_with<PointNttTable>()) {
    const Domain domain = Domain::standard(entry_of(group).scalars, 3);
    const Data zero(kScalar);
    const Data x = random_elements(domain.field, 1, 1);
    const Data minus_x = reference_map(domain.field, OracleOp::OracleSub, zero, x);
    // In the last, b times the twiddle meets a in every stage.
    for (const Data& logs : {random_elements(domain.field, 2, 8), Data(8 * kScalar), joined(std::vector(8, x)),
                             joined({x, minus_x, zero, x, minus_x, x, x, zero}),
                             reference_ntt(domain.field, joined({zero, x, Data(6 * kScalar)}), domain.shift)}) {
      check_both_ways(streams(1), group, domain, {}, column_of(group, domain, logs));
    }
  }
}

// A shift's powers are factors of any size, which reach every case of the split of a scalar.
TEST_P(PointNtt, ShiftsThatAreSmallOrNearTheOrderInEveryGroup) {
  for (const GroupId group : groups_with<PointNttTable>()) {
    Domain domain = Domain::standard(entry_of(group).scalars, 4);
    const FieldTable& numbers = table_for<FieldTable>(domain.field);
    const Element half = numbers.inverse(numbers.from_u64(2));
    for (const Element& shift : {numbers.from_u64(1 << 16), numbers.difference({}, numbers.from_u64(2)), half}) {
      domain.shift = shift;
      check_both_ways(streams(1), group, domain, {Order::kNatural, Order::kBitReversed},
                      column_of(group, domain, random_elements(domain.field, 1, 16)));
    }
  }
}

TEST_P(ShardedPointNtt, BatchesInEveryLayoutAndPlace) {
  constexpr size_t kColumns = 5;
  const CudaStreams set = streams(3);
  const Domain domain = Domain::standard(kBn254, 2);
  std::vector<Column> columns;
  for (size_t i = 0; i < kColumns; ++i) columns.push_back(column_of(kBn254G1, domain, random_elements(kBn254, i, 4)));
  const auto laid_out = [&](Data Column::* side, const PointColumns& layout) {
    Data batch((layout.position(kColumns - 1, 3) + 1) * kPoint, 0xee);
    for (size_t i = 0; i < layout.points(); ++i)
      std::copy_n(&(columns[i / 4].*side)[i % 4 * kPoint], kPoint, &batch[layout.position(i / 4, i % 4) * kPoint]);
    return batch;
  };

  const std::pair<BatchLayout, PointColumns> layouts[] = {{{Major::kColumn, kColumns}, {kColumns, 2, 4, 1}},
                                                          {{Major::kColumn, kColumns, 7, 7}, {kColumns, 2, 7, 1}},
                                                          {{Major::kRow, kColumns}, {kColumns, 2, 1, kColumns}}};
  for (const auto& [layout, places] : layouts) {
    const Data on_host = laid_out(&Column::coefficients, places);
    const Span on_device = upload(*set[2], on_host);
    for (const Span& points : {host(on_host), on_device}) run(set, kBn254G1, {domain, {}, layout}, {}, points);
    EXPECT_TRUE(same(on_host, laid_out(&Column::values, places)));
    EXPECT_TRUE(same(download(on_device), on_host));
  }

  const std::vector<Span> shards = even_shards(set, kColumns, 4 * kPoint);
  const Data whole = laid_out(&Column::values, layouts[0].second);
  scatter(host(whole), {}, shards);
  transform_points(set, kBn254G1, {domain}, Direction::kInverse, shards);
  gather(shards, {}, host(whole));
  EXPECT_TRUE(same(whole, laid_out(&Column::coefficients, layouts[0].second)));
}

TEST(StrictPointNtt, MisfitsAreErrors) {
  Strict strict;
  const CudaStreams set = strict.streams({0});
  const Domain domain = Domain::standard(kBn254, 2);
  const Data points(5 * kPoint);
  const auto refuses = [&](GroupId group, const NttPlan& plan, const std::vector<Span>& parts, Status status,
                           const char* words) {
    EXPECT_TRUE(fails([&] { transform_points(set, group, plan, {}, parts); }, status, {words}));
  };
  const Span column = upload(*set[0], Data(4 * kPoint));
  refuses(kBn254G1, {domain}, {host(points)}, Status::kLengthMismatch, "length 5");
  refuses(kBn254G1, {domain}, {column, upload(*set[0], points)}, Status::kLengthMismatch, "columns of 4");
  refuses(kBn254G1, {domain}, {column, column}, Status::kInvalidArgument, "overlaps");
  refuses(kBn254G1, {domain, {}, {.input_stride = 5}}, {host(points)}, Status::kInvalidArgument, "in place");
  refuses(kBn254G1, {domain}, {upload(*strict.streams({1})[0], Data(4 * kPoint))}, Status::kWrongDevice, "device 1");
  refuses(kBn254G2, {domain}, {column}, Status::kUnsupported, "needs a G1");
  for (const FieldId field : kTransformFields) {
    if (field != kBn254) refuses(kBn254G1, {Domain::standard(field, 2)}, {column}, Status::kInvalidArgument, "scalars");
  }
}

}  // namespace
}  // namespace zks::test
