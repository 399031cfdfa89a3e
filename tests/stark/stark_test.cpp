// The tests of zkstreams-p3 compare hashes, trees and proofs with Plonky3's. These are about where the data lies, in
// which order the devices run, and what is refused.
#include "ops/fri/fri.hpp"
#include "support/rig.hpp"
#include "support/stark_steps.hpp"

namespace zks::test {
namespace {

ZKS_TOPOLOGY_SUITE(Starks);

hash::Hash some_hash(FieldId field, hash::Shape shape) {
  const Data rounds = random_elements(field, 1, shape.width);
  return hash::Hash::poseidon2(field, shape, {host(rounds), host(rounds), host(rounds)});
}

TEST_P(Starks, AProofIsTheSameWhereverItsTraceLies) {
  constexpr size_t kRows = 16;
  constexpr size_t kColumns = 19;
  const StarkSteps proof(kBabyBear,
                         {.log_rows = 4, .columns = kColumns, .constraints = 60, .queries = 5, .grinding_bits = 5});
  const Data rows = random_elements(kBabyBear, 1, kRows * kColumns);
  const ShardedMatrix on_host{{host(rows)}, kRows, kColumns, 4, Major::kRow, Split::kByRows};
  const Data expected = proof.run(streams(1), {{on_host.shards, kColumns, 0, Major::kRow}});
  for (const size_t count : {3, 8}) {
    const CudaStreams set = streams(count);
    EXPECT_TRUE(same(proof.run(set, {{on_host.shards, kColumns, 0, Major::kRow}}), expected)) << count;
    for (const auto& [major, split] : {std::pair{Major::kColumn, Split::kByColumns}, {Major::kRow, Split::kByRows}}) {
      const auto [lines, length] = split == Split::kByRows ? std::pair{kRows, kColumns} : std::pair{kColumns, kRows};
      const std::vector<Span> shards = even_shards(set, lines, 4 * length);
      copy_matrix({shards, kRows, kColumns, 4, major, split}, on_host);
      EXPECT_TRUE(same(proof.run(set, {{shards, kColumns, 0, major, split}}), expected)) << count;
    }
  }
}

TEST(StrictStarks, ACommitmentMovesEachByteOfItsExtensionOnce) {
  constexpr size_t kRows = 256;
  constexpr size_t kColumns = 64;
  Strict strict({.devices = 4});
  const CudaStreams set = strict.tested_streams({0, 1, 2, 3});
  const hash::Hash hash = some_hash(kBabyBear, {16, 8, 8});
  const std::vector<Span> columns = even_shards(set, kColumns, 4 * kRows);
  scatter(host(random_elements(kBabyBear, 1, kRows * kColumns)), {}, columns);
  const stark::Values values{{{columns, kColumns, 0, Major::kColumn, Split::kByColumns}},
                             Domain::standard(kBabyBear, 0).shift};
  strict.driver().take_traffic();
  stark::commit(set, {{hash, hash, 0}, 1, stark::Spread::kOverAll}, {&values, 1});
  // Each device keeps a quarter of its own, and three send one digest to the top.
  EXPECT_EQ(strict.driver().take_traffic().between_peers, 2 * kRows * kColumns * 4 / 4 * 3 + 3 * hash.digest_bytes());
}

TEST_P(Starks, ATreeOfEveryHashIsItsRowsHashedAndCompressed) {
  const CudaStreams set = streams(3);
  for (const FieldEntry& entry : field_entries()) {
    if (!entry.is_built || find_table<HashTable>(static_cast<uint32_t>(entry.id)) == nullptr) continue;
    for (const size_t state_bytes : {64, 96}) {
      const auto width = static_cast<uint32_t>(state_bytes / entry.element_bytes);
      const hash::Hash hash = some_hash(entry.id, {width, width / 2, width / 2});
      const Data rows = random_elements(entry.id, 2, 8 * width / 2);
      const poly::Matrix matrix{even_shards(set, 8, state_bytes / 2), width / 2, 0, Major::kRow};
      scatter(host(rows), {}, matrix.parts);
      // A row of one block is a state with zeros behind it.
      const Span state = upload(*set[0], joined({part(rows, 0, state_bytes / 2), Data(state_bytes / 2)}));
      hash::permute(hash, {&state, 1});
      const std::vector<Span> leaves = even_shards(set, 8, hash.digest_bytes());
      hash::hash_rows(hash, leaves, entry.id, {&matrix, 1});
      EXPECT_TRUE(same(part(gathered(leaves), 0, hash.digest_bytes()), part(download(state), 0, hash.digest_bytes())));
      const std::vector<Span> parents = even_shards(set, 4, hash.digest_bytes());
      hash::compress(hash, parents, leaves);
      const Data cap(4 * hash.digest_bytes());
      merkle::Tree({hash, hash, 2}, entry.id, {&matrix, 1}).copy_cap(host(cap));
      EXPECT_TRUE(same(cap, gathered(parents))) << entry.name << " of width " << width;
    }
  }
}

TEST_P(Starks, BadHashesAndTreesAreErrorsThatNameTheCause) {
  EXPECT_TRUE(fails([] { some_hash(kBn254, {16, 8, 8}); }, Status::kUnsupported, {"bn254", "no hash"}));
  EXPECT_TRUE(fails([] { some_hash(kBabyBear, {12, 8, 8}); }, Status::kUnsupported, {"16 and 24, not 12"}));
  EXPECT_TRUE(fails([] { some_hash(kBabyBear, {16, 16, 8}); }, Status::kInvalidArgument, {"rate is 16"}));
  const hash::Hash hash = some_hash(kBabyBear, {16, 8, 8});
  const auto column = [&](size_t rows) { return poly::Matrix{{upload(stream(), Data(4 * rows))}}; };
  const auto plant = [&](const hash::Hash& compression, uint32_t cap_height,
                         const std::vector<poly::Matrix>& matrices) {
    return merkle::Tree({hash, compression, cap_height}, kBabyBear, matrices);
  };
  EXPECT_TRUE(
      fails([&] { plant(hash, 0, {column(10), column(4)}); }, Status::kLengthMismatch, {"has 4 rows", "gives 3"}));
  EXPECT_TRUE(fails([&] { plant(hash, 2, {column(8), column(2)}); }, Status::kInvalidArgument, {"would not commit"}));
  EXPECT_TRUE(
      fails([&] { plant(some_hash(kBabyBear, {16, 8, 4}), 0, {column(2)}); }, Status::kInvalidArgument, {"of 4"}));
  const poly::Matrix sharded{even_shards(streams(2), 8, 4)};
  EXPECT_TRUE(fails([&] { plant(hash, 0, {column(8), sharded}); }, Status::kWrongDevice, {"column 1", "by rows"}));
  const size_t outside[] = {5};
  EXPECT_TRUE(fails([&] { plant(hash, 3, {column(5)}).open(outside, host(Data(4)), {}, merkle::Paths::kWhole); },
                    Status::kInvalidArgument, {"indexes[0] is 5", "5 rows"}));
  EXPECT_TRUE(fails([&] { hash::grind(streams(1), hash, {host(Data(64)), 0, 0, 31}); }, Status::kInvalidArgument,
                    {"bits is 31"}));
}

TEST_P(Starks, BadFoldsAndCommitmentsAreErrorsThatNameTheCause) {
  constexpr FieldId kExtension{55};
  const Span eight = upload(stream(), Data(8 * 16));
  const auto fold_to = [&](size_t length, uint32_t log_domain) {
    const Span output = upload(stream(), Data(length * 16));
    fri::fold({kExtension, {&output, 1}, {&eight, 1}, Domain::standard(kBabyBear, log_domain), host(Data(16))});
  };
  for (const size_t length : {3, 8, 16})
    EXPECT_TRUE(fails([&] { fold_to(length, 3); }, Status::kLengthMismatch, {"the input's 8"}));
  EXPECT_TRUE(fails([&] { fold_to(4, 2); }, Status::kLengthMismatch, {"input", "the domain"}));
  const hash::Hash hash = some_hash(kBabyBear, {16, 8, 8});
  const auto commit = [&](size_t width, uint32_t log_blowup) {
    const stark::Values values{{{{eight.slice(0, 96)}, width}}, Domain::standard(kBabyBear, 0).shift};
    stark::commit(streams(1), {{hash, hash, 0}, log_blowup}, {&values, 1});
  };
  EXPECT_TRUE(fails([&] { commit(2, 1); }, Status::kLengthMismatch, {"matrices[0] is 12"}));
  EXPECT_TRUE(fails([&] { commit(3, 25); }, Status::kUnsupported, {"2^25", "2^27"}));
}

}  // namespace
}  // namespace zks::test
