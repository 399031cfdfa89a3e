// Fails each driver call of an operation on polynomials in turn. The strict driver itself reports leaks and misuse.
#include "ops/polynomial/polynomial.hpp"
#include "support/rig.hpp"

namespace zks::test {
namespace {

// Goldilocks stores plain integers.
Data integers(std::initializer_list<uint64_t> values) {
  Data data(values.size() * 8);
  std::memcpy(data.data(), values.begin(), data.size());
  return data;
}

// It gets the same elements twice, as a column in two shards and as a vector that it may only read, and one element on
// the host for a result.
using Call = std::function<void(poly::Matrices column, const Span& input, const Span& result)>;

// Two devices with those operands.
struct Scene {
  Scene(bool peers, uint64_t seed, const Data& data)
      : strict({.devices = 2, .peers = peers, .seed = seed, .memory_bytes = 4 << 20}),
        set(strict.tested_streams({0, 1})),
        input(upload(*set[0], data)),
        column{even_shards(set, data.size() / 8, 8)} {
    reset();
  }

  void reset() {
    scatter(input, {}, column.parts);
    std::ranges::fill(result, 0);
  }

  void run(const Call& call) const { call({&column, 1}, input, host(result)); }
  Data column_data() const { return joined({download(column.parts[0]), download(column.parts[1])}); }

  Strict strict;
  CudaStreams set;
  Span input;
  poly::Matrix column;
  Data result = Data(8);
};

enum class Column : uint8_t { kIsAnInput, kIsOnlyWritten };

// `expected` is the column and then the result. A scene serves until its devices are lost, which keeps this quick.
void sweep_column(const Data& data, const Data& expected, Column role, const Call& call) {
  for (const bool peers : {true, false}) {
    for (const Status status : {Status::kOutOfMemory, Status::kDeviceFailure, Status::kMustRestart}) {
      std::optional<Scene> scene;
      for (size_t calls = 0;; ++calls) {
        SCOPED_TRACE(testing::Message() << "status " << static_cast<int>(status) << " after " << calls
                                        << " calls, peers " << peers);
        if (!scene || status == Status::kMustRestart) scene.emplace(peers, calls, data);
        scene->strict.driver().fail_after(calls, status);
        std::optional<Status> failure;
        try {
          scene->run(call);
        } catch (const Error& error) {
          failure = error.status();
          ASSERT_TRUE(failure == status || (status == Status::kOutOfMemory && failure == Status::kDeviceFailure))
              << error.what();
        }
        const bool was_reached = scene->strict.driver().disarm();
        if (was_reached && status == Status::kMustRestart) {
          ASSERT_TRUE(fails([&] { scene->run(call); }, status));
          continue;
        }
        ASSERT_TRUE(same(download(scene->input), data));
        if (failure == Status::kOutOfMemory && role == Column::kIsAnInput) {
          ASSERT_TRUE(same(scene->column_data(), data));
        }
        if (failure) {
          scene->reset();
          scene->run(call);
        }
        ASSERT_TRUE(same(joined({scene->column_data(), scene->result}), expected));
        if (!was_reached) {
          EXPECT_GT(calls, 4U);
          break;
        }
        scene->reset();
      }
    }
  }
}

TEST(Faults, InScansAndDivisionsOfColumns) {
  const Data two = integers({2});
  sweep_column(
      integers({1, 2, 3, 4}), integers({2, 4, 12, 48, 48}), Column::kIsAnInput, [&](auto column, auto&, auto& result) {
        poly::scan({kGoldilocks, poly::ScanOp::kProduct, poly::Prefix::kInclusive, column, {}, host(two), result});
      });
  sweep_column(integers({1, 2, 3, 4}), integers({24, 11, 4, 0, 49}), Column::kIsAnInput,
               [&](auto column, auto&, auto& result) {
                 poly::divide_columns_by_linear({kGoldilocks, kGoldilocks, column, result, {}, host(two)});
               });
  sweep_column(integers({1, 2, 3, 4}), integers({24, 11, 4, 0, 49}), Column::kIsAnInput,
               [&](auto column, auto&, auto& result) {
                 poly::divide_columns_by_vanishing({kGoldilocks, column, result, 1, host(two)});
               });
  // x^4 - 2 is 81 - 2 on all of this coset.
  poly::Coset coset{Domain::standard(kGoldilocks, 2)};
  coset.domain.shift = {{3}};
  sweep_column(integers({79, 158, 0, 790}), integers({1, 2, 0, 10, 0}), Column::kIsAnInput,
               [&](auto column, auto&, auto&) {
                 poly::divide_columns_by_vanishing({kGoldilocks, column, {}, 4, host(two), coset});
               });
}

TEST(Faults, InOpenings) {
  const Data two = integers({2});
  const poly::Coset coset{Domain::standard(kGoldilocks, 2)};
  const Data values = reference_ntt(kGoldilocks, integers({1, 2, 3, 4}), coset.domain.shift);
  sweep_column(values, joined({values, integers({49})}), Column::kIsAnInput, [&](auto column, auto&, auto& result) {
    poly::evaluate_columns({kGoldilocks, kGoldilocks, result, column, host(two), coset});
  });
  sweep_column(integers({1, 2, 3, 4}), integers({4, 8, 12, 16, 196}), Column::kIsOnlyWritten,
               [&](auto column, auto& input, auto& result) {
                 const poly::Matrix twice[] = {{{input}}, {{input}}};
                 poly::combine_columns(
                     {kGoldilocks, kGoldilocks, column[0].parts, twice, host(integers({3})), poly::Weighting::kPowers});
                 poly::evaluate_columns({kGoldilocks, kGoldilocks, result, column, host(two)});
               });
}

TEST(Faults, InSortingAndCounting) {
  sweep_column(integers({7, 2, 7, 1}), integers({1, 2, 7, 7, 0}), Column::kIsAnInput,
               [&](auto column, auto&, auto&) { poly::sort_elements({kGoldilocks, column[0].parts}); });
  sweep_column(integers({7, 2, 7, 1}), integers({2, 1, 0, 1, 0}), Column::kIsOnlyWritten,
               [&](auto column, auto& input, auto& result) {
                 const poly::Matrix values{{input}};
                 poly::count_multiplicities({kGoldilocks, column[0].parts, result, {&input, 1}, {&values, 1}});
               });
}

}  // namespace
}  // namespace zks::test
