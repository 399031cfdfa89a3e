// Moves between layouts, against the bytes that the definition of each layout gives.
#include "distribute/sharded_matrix.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

ZKS_TOPOLOGY_SUITE(Sharding);

// Byte by byte, as a dealer would.
std::vector<Data> hands_of(const Data& data, const ShardedVector& vector) {
  std::vector<Data> hands(vector.shards.size());
  for (size_t next = 0; next < data.size();) {
    for (size_t i = 0; i < hands.size(); ++i) {
      for (size_t run = vector.runs.empty() ? vector.shards[i].size() : vector.runs[i]; run > 0 && next < data.size();
           --run)
        hands[i].push_back(data[next++]);
    }
  }
  return hands;
}

std::vector<Data> contents_of(Shards shards) {
  std::vector<Data> contents;
  for (const Span& shard : shards) {
    contents.push_back(shard.is_pageable() ? Data(items_of<uint8_t>(shard), items_of<uint8_t>(shard) + shard.size())
                                           : download(shard));
  }
  return contents;
}

TEST_P(Sharding, AnyLayoutBecomesAnyOther) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 40; ++round) {
    const size_t item = std::array{1, 4, 12, 32}[round % 4];
    const size_t items = random() % 200;
    const Data data = random_bytes(round, items * item);
    ShardedVector from{{host(data)}};
    for (int step = 0; step < 3; ++step) {
      const CudaStreams set = streams(1 + random() % 8);
      std::vector<size_t> runs(set.size());
      const size_t longest = std::array{2, 9, 150}[random() % 3];
      for (size_t& run : runs) run = random() % longest;
      ++runs[random() % runs.size()];
      const ShardedVector to = dealt(set, items, runs, item);
      redistribute(to, from, random() % 2 == 0 ? Workers::kSources : Workers::kDestinations);
      ASSERT_EQ(contents_of(to.shards), hands_of(data, to)) << round;
      from = to;
    }
    ASSERT_TRUE(same(gathered(from), data));
  }
}

TEST_P(Sharding, AllToAllTakesAnyCounts) {
  const CudaStreams set = streams(3);
  const std::vector<Span> sources{upload(*set[0], {1, 2, 3}), upload(*set[1], {}), upload(*set[2], {4, 5, 6, 7})};
  const std::vector<Span> destinations{upload(*set[0], Data(1)), upload(*set[1], Data(2)), upload(*set[2], Data(4))};
  all_to_all(sources, destinations, std::vector<size_t>{1, 0, 2, 0, 0, 0, 0, 2, 2});
  const std::vector<Data> expected{{1}, {4, 5}, {2, 3, 6, 7}};
  EXPECT_EQ(contents_of(destinations), expected);
  const auto with = [&](const std::vector<size_t>& blocks) {
    return [=] { all_to_all(sources, destinations, blocks); };
  };
  EXPECT_TRUE(fails(with({0, 1, 2, 0, 0, 0, 1, 2, 1}), Status::kLengthMismatch, {"source 2 to destination 1"}));
  EXPECT_TRUE(fails(with({0, 1, 2, 0, 0, 0, 1, 1, 1}), Status::kLengthMismatch, {"1 bytes of source 2"}));
  EXPECT_EQ(contents_of(destinations), expected);
}

// The data of a row-major matrix, and what each shard of another layout must then hold.
class Reference {
 public:
  Reference(size_t rows, size_t columns, size_t element)
      : shape_{{}, rows, columns, element, Major::kRow}, data_(random_bytes(rows, rows * columns * element)) {}

  ShardedMatrix on_host() const { return with({host(data_)}, Major::kRow, Split::kByRows); }

  ShardedMatrix with(std::vector<Span> shards, Major major, Split split) const {
    return {std::move(shards), shape_.rows, shape_.columns, shape_.element_bytes, major, split};
  }

  ShardedMatrix unfilled(StreamSet set, Major major, Split split) const {
    const auto [lines, length] =
        split == Split::kByRows ? std::pair{shape_.rows, shape_.columns} : std::pair{shape_.columns, shape_.rows};
    return with(even_shards(set, lines, length * shape_.element_bytes), major, split);
  }

  // Rows wrap around.
  Data block(Interval rows, Interval columns, Major major) const {
    Data block(rows.size * columns.size * shape_.element_bytes);
    for (size_t row = 0; row < rows.size; ++row) {
      for (size_t column = 0; column < columns.size; ++column) {
        const size_t from = (rows.begin + row) % shape_.rows * shape_.columns + columns.begin + column;
        const size_t to = major == Major::kRow ? row * columns.size + column : column * rows.size + row;
        std::memcpy(&block[to * shape_.element_bytes], &data_[from * shape_.element_bytes], shape_.element_bytes);
      }
    }
    return block;
  }

  std::vector<Data> shards_of(const ShardedMatrix& matrix) const {
    std::vector<Data> shards;
    const bool by_rows = matrix.split == Split::kByRows;
    for (size_t i = 0; i < matrix.shards.size(); ++i) {
      const Interval part = even_shard(by_rows ? matrix.rows : matrix.columns, matrix.shards.size(), i);
      shards.push_back(
          block(by_rows ? part : Interval{0, matrix.rows}, by_rows ? Interval{0, matrix.columns} : part, matrix.major));
    }
    return shards;
  }

 private:
  ShardedMatrix shape_;
  Data data_;
};

TEST_P(Sharding, AMatrixTakesAnySplitAndMajor) {
  std::mt19937_64 random(2);
  const auto any_major = [&] { return static_cast<Major>(random() % 2); };
  for (int round = 0; round < 42; ++round) {
    const Reference reference(random() % 70, random() % 45, std::array{1, 4, 8, 12, 16, 32, 96}[round % 7]);
    ShardedMatrix from = reference.on_host();
    for (int step = 0; step < 3; ++step) {
      const ShardedMatrix to =
          reference.unfilled(streams(1 + random() % 8), any_major(), static_cast<Split>(random() % 2));
      copy_matrix(to, from);
      ASSERT_EQ(contents_of(to.shards), reference.shards_of(to)) << round;
      from = to;
    }
    const Data back(total_bytes(from.shards));
    const ShardedMatrix whole = reference.with({host(back)}, any_major(), Split::kByRows);
    copy_matrix(whole, from);
    ASSERT_TRUE(same(back, reference.shards_of(whole)[0])) << round;
  }
}

// Each block takes several staging slots, with rows that are longer than a piece's or far shorter.
TEST_P(Sharding, ALargeMatrixIsTransposedThroughTheSlots) {
  const CudaStreams all = streams(5);
  const CudaStreams set{all.front(), all.back()};
  for (const auto& [rows, columns] : {std::pair{601, 1103}, std::pair{110'003, 6}}) {
    const Reference reference(rows, columns, 8);
    const ShardedMatrix by_columns = reference.unfilled(set, Major::kColumn, Split::kByColumns);
    const ShardedMatrix by_rows = reference.unfilled(set, Major::kRow, Split::kByRows);
    const Data back(total_bytes(by_rows.shards));
    const ShardedMatrix whole = reference.with({host(back)}, Major::kColumn, Split::kByRows);
    copy_matrix(by_columns, reference.on_host());
    copy_matrix(by_rows, by_columns);
    copy_matrix(whole, by_rows);
    EXPECT_TRUE(same(back, reference.shards_of(whole)[0]));
  }
}

TEST_P(Sharding, EachShardGetsTheRowsNextToIt) {
  const Reference reference(11, 5, 4);
  for (const size_t members : {1, 3, 8}) {
    const CudaStreams set = streams(members);
    for (const Major major : {Major::kRow, Major::kColumn}) {
      const ShardedMatrix matrix = reference.unfilled(set, major, Split::kByRows);
      copy_matrix(matrix, reference.on_host());
      for (const size_t count : {1, 4, 25}) {
        const std::vector<Span> after = even_shards(set, members, count * 5 * 4);
        const std::vector<Span> before = even_shards(set, members, count * 5 * 4);
        fetch_neighbours(after, matrix, Neighbours::kAfter);
        fetch_neighbours(before, matrix, Neighbours::kBefore);
        for (size_t i = 0; i < members; ++i) {
          const Interval own = even_shard(11, members, i);
          ASSERT_TRUE(same(download(after[i]), reference.block({own.end(), count}, {0, 5}, major)));
          ASSERT_TRUE(same(download(before[i]), reference.block({own.begin + 33 - count, count}, {0, 5}, major)));
        }
      }
    }
  }
}

TEST_P(Sharding, BadLayoutsAreNamedAndChangeNothing) {
  const CudaStreams set = streams(2);
  const Data data = random_bytes(1, 24);
  const std::vector<Span> shards = even_shards(set, 24, 1);
  scatter(host(data), {}, shards);
  const Data other(24);
  const auto fill_with = [&](const std::vector<size_t>& runs) {
    return [=, &other] { redistribute({shards, runs}, {{host(other)}}); };
  };
  EXPECT_TRUE(fails(fill_with({1, 2}), Status::kLengthMismatch, {"shard 0 of destination", "12", "8"}));
  EXPECT_TRUE(fails(fill_with({0, 0}), Status::kInvalidArgument, {"all zero"}));
  EXPECT_TRUE(fails(fill_with({SIZE_MAX, 2}), Status::kInvalidArgument, {"overflow"}));
  EXPECT_TRUE(fails([&] { redistribute({shards}, {{host(Data(23))}}); }, Status::kLengthMismatch, {"24", "23"}));
  EXPECT_TRUE(fails([&] { redistribute({shards, {1, 1}}, {shards}); }, Status::kInvalidArgument, {"overlaps"}));

  const ShardedMatrix whole{{host(other)}, 3, 8, 1, Major::kRow, Split::kByRows};
  const auto into = [&](size_t rows, size_t columns, Split split) {
    return [=, &whole] { copy_matrix({shards, rows, columns, 1, Major::kRow, split}, whole); };
  };
  EXPECT_TRUE(fails(into(3, 8, Split::kByRows), Status::kLengthMismatch, {"shard 0", "no whole number of rows"}));
  EXPECT_TRUE(fails(into(4, 6, Split::kByRows), Status::kLengthMismatch, {"4 x 6", "3 x 8"}));
  EXPECT_TRUE(fails(into(3, 9, Split::kByColumns), Status::kLengthMismatch, {"24", "27"}));
  const ShardedMatrix by_columns{shards, 3, 8, 1, Major::kRow, Split::kByColumns};
  EXPECT_TRUE(fails([&] { fetch_neighbours(even_shards(set, 2, 8), by_columns, {}); }, Status::kInvalidArgument,
                    {"split by columns"}));
  EXPECT_TRUE(same(gathered(shards), data));
}

}  // namespace
}  // namespace zks::test
