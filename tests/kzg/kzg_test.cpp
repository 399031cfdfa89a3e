// Small blobs and a known secret. Ethereum's own sizes are compared with c-kzg by the tests of zkstreams-kzg.
#include <numeric>

#include "protocols/kzg/cells.hpp"
#include "protocols/kzg/openings.hpp"
#include "protocols/kzg/table.hpp"
#include "support/known_setup.hpp"

namespace zks::test {
namespace {

ZKS_LOCAL_SUITE(Kzg);
ZKS_SHARDED_SUITE(ShardedKzg);

using Polynomials = std::vector<Data>;

template <class Function>
Data for_all(const Polynomials& polynomials, Function function) {
  std::vector<Data> results;
  for (const Data& polynomial : polynomials) results.push_back(function(polynomial));
  return joined(results);
}

// Zero, a constant, and random ones.
Polynomials some_polynomials(GroupId group, size_t length, size_t count) {
  const FieldId field = entry_of(group).scalars;
  Polynomials all{Data(length * kScalarBytes),
                  joined({random_elements(field, 1, 1), Data((length - 1) * kScalarBytes)})};
  while (all.size() < count) all.push_back(random_elements(field, all.size(), length));
  return all;
}

KzgKey key_of(StreamSet set, GroupId group, const KnownSetup& setup, KzgBasis basis, size_t cell_length) {
  const Data points = basis == KzgBasis::kLagrange ? setup.lagrange_points() : setup.monomial_points();
  return {set, {group, basis, host(points), cell_length}};
}

void check_openings(StreamSet set, GroupId group, size_t length, KzgBasis basis) {
  const KnownSetup setup(group, length);
  const KzgKey key = key_of(set, group, setup, basis, 0);
  const Polynomials polynomials = some_polynomials(group, length, 5);
  const Data blobs = for_all(polynomials, [&](const Data& each) { return setup.blob(each); });
  const Span commitments = Span::allocate(*set.back(), 5 * point_bytes(group));
  commit_to_blobs(set, key, commitments, host(blobs));
  EXPECT_TRUE(
      same(download(commitments), for_all(polynomials, [&](const Data& each) { return setup.commitment(each); })));

  // The last two are zero and a point of the domain.
  const Data points = joined({random_elements(entry_of(group).scalars, 9, 3), Data(kScalarBytes),
                              part(setup.roots(length), (length - 1) * kScalarBytes, kScalarBytes)});
  const Data proofs(commitments.size());
  const Data values(points.size());
  open_blobs(set, key, {host(proofs), host(values), host(blobs), host(big_endian(group, points))});
  for (size_t i = 0; i < polynomials.size(); ++i) {
    const Data point = part(points, i * kScalarBytes, kScalarBytes);
    EXPECT_TRUE(
        same(part(values, i * kScalarBytes, kScalarBytes), big_endian(group, setup.value_at(polynomials[i], point))));
    EXPECT_TRUE(same(part(proofs, i * point_bytes(group), point_bytes(group)), setup.proof(polynomials[i], point)));
  }
}

void check_cells(StreamSet set, GroupId group, size_t length, size_t cell_length, size_t count, KzgBasis basis) {
  const KnownSetup setup(group, length);
  const KzgKey key = key_of(set, group, setup, basis, cell_length);
  const Polynomials polynomials = some_polynomials(group, length, count);
  const Data blobs = for_all(polynomials, [&](const Data& each) { return setup.blob(each); });
  const Data cells = for_all(polynomials, [&](const Data& each) { return setup.cells(each); });
  const Data proofs = for_all(polynomials, [&](const Data& each) { return setup.cell_proofs(each, cell_length); });
  const auto check = [&](const std::function<void(const CellOutputs&)>& compute) {
    const Data got_cells(cells.size(), 0xee);
    const Span got_proofs = upload(*set.back(), Data(proofs.size(), 0xee));
    compute({host(got_cells), got_proofs});
    EXPECT_TRUE(same(got_cells, cells));
    EXPECT_TRUE(same(download(got_proofs), proofs));
  };
  check([&](const CellOutputs& outputs) { compute_cells(set, key, outputs, host(blobs)); });

  // From exactly half of the cells to all of them.
  const size_t per_blob = 2 * length / cell_length;
  std::mt19937_64 random(1);
  std::vector<size_t> all(per_blob);
  std::iota(all.begin(), all.end(), 0);
  std::vector<size_t> indexes;
  std::vector<size_t> counts;
  std::vector<Data> known;
  for (size_t blob = 0; blob < count; ++blob) {
    counts.push_back(per_blob / 2 + (count - 1 - blob) % (per_blob / 2 + 1));
    std::ranges::sample(all, std::back_inserter(indexes), static_cast<ptrdiff_t>(counts.back()), random);
    for (size_t i = known.size(); i < indexes.size(); ++i)
      known.push_back(
          part(cells, (blob * per_blob + indexes[i]) * cell_length * kScalarBytes, cell_length * kScalarBytes));
  }
  check([&](const CellOutputs& outputs) { recover_cells(set, key, outputs, host(joined(known)), indexes, counts); });
}

TEST_P(Kzg, EveryCallInEveryGroup) {
  for (const GroupId group : groups_with<KzgTable>()) {
    check_openings(streams(1), group, 8, KzgBasis::kLagrange);
    check_cells(streams(1), group, 8, 2, 3, KzgBasis::kMonomial);
  }
}

TEST_P(Kzg, TheSmallestBlobsAndTheShortestAndLongestCells) {
  for (const size_t length : {1, 2, 4}) {
    check_openings(streams(1), kBn254G1, length, KzgBasis::kMonomial);
    for (const size_t cell_length : std::set<size_t>{1, length})
      check_cells(streams(1), kBn254G1, length, cell_length, 3, KzgBasis::kLagrange);
  }
}

TEST_P(ShardedKzg, BlobsAreSpreadOverTheSet) {
  check_openings(streams(3), kBn254G1, 16, KzgBasis::kMonomial);
  check_cells(streams(3), kBn254G1, 16, 4, 7, KzgBasis::kLagrange);
}

// A device with few lanes takes the transforms over points, and one with many the matrix.
TEST(StrictKzg, BothWaysToTheProofs) {
  for (const uint32_t multiprocessors : {1, 1000}) {
    Strict strict({.multiprocessors = {multiprocessors}});
    check_cells(strict.streams({0}), kBn254G1, 16, 2, 3, KzgBasis::kMonomial);
  }
}

TEST(StrictKzg, BadInputIsNamedAndChangesNothing) {
  Strict strict;
  const CudaStreams set = strict.streams({0, 1});
  const KnownSetup setup(kBn254G1, 4);
  const KzgKey opening = key_of(set, kBn254G1, setup, KzgBasis::kMonomial, 0);
  const KzgKey proving = key_of(set, kBn254G1, setup, KzgBasis::kMonomial, 2);
  const U256 order = order_of(kBn254G1);
  Data bad(8 * kScalarBytes);
  std::reverse_copy(reinterpret_cast<const uint8_t*>(&order), reinterpret_cast<const uint8_t*>(&order + 1),
                    &bad[7 * kScalarBytes]);
  const Data good(bad.size());
  const Data untouched(2 * bad.size(), 0xee);
  const Data out = untouched;
  const Span two_points = host(out).slice(0, 128);
  const auto refuses = [&](const std::function<void()>& call, Status status, const char* words) {
    EXPECT_TRUE(fails(call, status, {words}));
    EXPECT_TRUE(same(out, untouched));
  };
  refuses([&] { commit_to_blobs(set, opening, two_points, host(bad)); }, Status::kInvalidElement, "blob 1: element 3");
  refuses([&] { commit_to_blobs(set, proving, two_points, host(good)); }, Status::kInvalidArgument, "cell_length");
  refuses([&] { commit_to_blobs(set, opening, host(out), host(good)); }, Status::kLengthMismatch, "2 blob(s) need 128");
  refuses([&] { commit_to_blobs(set, opening, two_points, upload(*set[0], good)); }, Status::kInvalidArgument, "host");
  refuses([&] { open_blobs(set, opening, {two_points, host(out).slice(128, 64), host(good), host(bad).from(192)}); },
          Status::kInvalidElement, "the point for blob 1");
  refuses([&] { compute_cells(set, opening, {host(out)}, host(bad)); }, Status::kInvalidElement, "blob 1: element 3");
  refuses([&] { compute_cells(set, opening, {host(out), host(untouched)}, host(good)); }, Status::kInvalidArgument,
          "cell_length");

  const auto recovery = [&](const Data& known, const std::vector<size_t>& indexes, const std::vector<size_t>& counts) {
    return [&, indexes, counts] { recover_cells(set, proving, {host(out)}, host(known), indexes, counts); };
  };
  refuses(recovery(bad, {0, 1, 0, 2}, {2, 2}), Status::kInvalidElement, "blob 1: element 1 of cell 2");
  refuses(recovery(good, {0, 1, 2, 3}, {3, 1}), Status::kInvalidArgument, "blob 1 has 1 cells");
  refuses(recovery(good, {0, 1, 2, 2}, {2, 2}), Status::kInvalidArgument, "blob 1: cell index 2 follows 2");
  refuses(recovery(good, {0, 4, 0, 1}, {2, 2}), Status::kInvalidArgument, "blob 0: cell index 4");
  refuses(recovery(good, {0, 1, 0, 1}, {2, SIZE_MAX}), Status::kLengthMismatch, "more than the 4");
  refuses(recovery(good, {0, 1, 0, 1}, {2}), Status::kLengthMismatch, "add up to 2");

  Data points = setup.monomial_points();
  const auto make_key = [&](size_t count, size_t cell_length) {
    return [&, count, cell_length] { KzgKey(set, {kBn254G1, {}, host(points).slice(0, count * 64), cell_length}); };
  };
  refuses(make_key(3, 0), Status::kLengthMismatch, "no power of two");
  refuses(make_key(4, 8), Status::kInvalidArgument, "cell_length is 8");
  points[2 * 64] ^= 1;
  refuses(make_key(4, 0), Status::kInvalidPoint, "points[2] is not on the curve");
}

}  // namespace
}  // namespace zks::test
