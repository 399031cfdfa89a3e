#include "support/stark_steps.hpp"

#include <numeric>
#include <utility>

#include "ops/fri/fri.hpp"
#include "ops/numbers/field_table.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/polynomial.hpp"
#include "protocols/stark/kernels.hpp"

namespace zks::test {
namespace {

using Words = std::vector<uint32_t>;

// Of the quotient, as in zkstreams-p3.
constexpr size_t kOutputs = 4;
constexpr hash::Shape kStarkHash{.width = 16, .rate = 8, .digest_length = 8};

// Small numbers are elements of either field, and four of them are one of its extension.
Words counting(size_t count, uint32_t first = 1) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

FieldId extension_of(FieldId field) {
  const auto extends = [&](const FieldEntry& entry) { return entry.base == field && entry.degree > 1; };
  return std::ranges::find_if(field_entries(), extends)->id;
}

// With the rounds of Plonky3's instance over KoalaBear.
stark::Scheme stark_scheme(FieldId field, stark::Spread spread) {
  const Words external = counting(4 * kStarkHash.width);
  const Words internal = counting(20);
  const auto hash = hash::Hash::poseidon2(field, kStarkHash,
                                          {poly::on_host(external), poly::on_host(internal), poly::on_host(external)});
  return {{hash, hash, 0}, 1, spread};
}

expression::Graph quotient_graph(FieldId field, const StarkShape& shape) {
  using enum expression::NodeKind;
  std::vector<expression::Node> nodes;
  const auto add = [&](expression::Node node) {
    nodes.push_back(node);
    return static_cast<uint32_t>(nodes.size() - 1);
  };
  const auto column = [&](size_t index, int32_t rotation) {
    const auto number = static_cast<uint32_t>(stark::SelectorsPass::kColumns + index % shape.columns);
    return add({.kind = kColumn, .index = number, .rotation = rotation});
  };
  // a + b - 2 * a * b, of which Keccak's constraints mostly consist.
  const auto exclusive_or = [&](uint32_t a, uint32_t b) {
    const uint32_t product = add({kMultiply, {a, b}});
    return add({kSubtract, {add({kAdd, {a, b}}), add({kAdd, {product, product}})}});
  };
  const uint32_t alpha = add({kChallenge});
  const uint32_t inverse_vanishing = add({.kind = kColumn, .index = stark::SelectorsPass::kInverseVanishing});
  std::vector<uint32_t> outputs;
  for (size_t output = 0; output < std::min(kOutputs, shape.constraints); ++output) {
    const Interval run = even_shard(shape.constraints, kOutputs, output);
    uint32_t folded = add({.kind = kColumn, .index = stark::SelectorsPass::kFirstRow});
    for (size_t i = run.begin; i < run.end(); ++i) {
      const uint32_t bits = exclusive_or(exclusive_or(column(i, 0), column(i + 65, 0)), column(i + 321, 0));
      const uint32_t other = i < shape.next_row_columns ? column(i, 1) : column(i + 1, 0);
      folded = add({kFold, {folded, add({kSubtract, {bits, other}}), alpha}});
    }
    outputs.push_back(add({kMultiply, {folded, inverse_vanishing}}));
  }
  return {field, nodes, {}, outputs};
}

// Collects what reaches the host.
class ProofBytes {
 public:
  // Valid until the next call.
  Span more(size_t bytes) {
    bytes_.resize(bytes_.size() + bytes);
    return Span::pageable(bytes_.data() + bytes_.size() - bytes, bytes);
  }

  void add_cap(const merkle::Tree& tree) { tree.copy_cap(more(kDigestBytes)); }

  void add_openings(const merkle::Tree& tree, size_t element_bytes, size_t queries) {
    std::vector<size_t> indexes(queries);
    for (size_t i = 0; i < queries; ++i) indexes[i] = (i + 1) * 2654435761U % tree.height();
    const size_t row_bytes = queries * tree.width() * element_bytes;
    const Span all = more(row_bytes + queries * tree.path_length() * kDigestBytes);
    tree.open(indexes, all.slice(0, row_bytes), all.from(row_bytes), merkle::Paths::kPruned);
  }

  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  static constexpr size_t kDigestBytes = kStarkHash.digest_length * sizeof(uint32_t);

  std::vector<uint8_t> bytes_;
};

}  // namespace

StarkSteps::StarkSteps(FieldId field, const StarkShape& shape)
    : shape_(shape),
      extension_(extension_of(field)),
      scheme_(stark_scheme(field, shape.spread)),
      quotient_(quotient_graph(extension_, shape)) {}

std::vector<uint8_t> StarkSteps::run(StreamSet streams, const std::vector<poly::Matrix>& trace) const {
  const FieldId field = scheme_.field();
  const FieldTable& numbers = table_for<FieldTable>(field);
  const size_t wide = element_bytes(extension_);
  const Words challenges = counting(8, 100);
  const Span challenge = poly::on_host(challenges).slice(0, wide);
  ProofBytes proof;

  const stark::Values values{trace, numbers.from_u64(1)};
  const stark::Commitment main = stark::commit(streams, scheme_, {&values, 1});
  proof.add_cap(main.tree);
  const stark::Commitment* const traces[] = {&main};
  const stark::Commitment chunks = stark::commit_quotient(
      streams, scheme_, {.expression = &quotient_, .traces = traces, .challenges = challenge, .log_chunks = 1});
  proof.add_cap(chunks.tree);

  Domain domain = Domain::standard(field, shape_.log_rows + 1);
  Domain first_half = domain.raised(1);
  domain.shift = first_half.shift = numbers.generator();
  std::vector<Words> claimed;
  std::vector<fri::Claim> claims;
  for (const stark::Commitment* commitment : {&main, &chunks}) {
    const Span points = commitment == &main ? poly::on_host(challenges) : challenge;
    for (const poly::Matrix& extension : commitment->extensions) {
      poly::Matrix start = extension;
      start.height = first_half.size();
      const Span at_points = poly::on_host(claimed.emplace_back(points.size() / sizeof(uint32_t) * extension.width));
      poly::evaluate_columns({extension_, field, at_points, {&start, 1}, points, {{first_half, Order::kBitReversed}}});
      copy_on_host(proof.more(at_points.size()), at_points);
      claims.push_back({{&extension, 1}, points, at_points});
    }
  }

  const auto new_layer = [&](size_t length) {
    const StreamSet members = scheme_.members(streams, length / 2, 2 * entry_of(extension_).degree);
    std::vector<Span> shards;
    for (const Interval leaves : stark::row_shards(length / 2, members.size()))
      shards.push_back(allocate_between_steps(*members[shards.size()], 2 * leaves.size * wide));
    return shards;
  };
  std::vector<Span> folded = new_layer(domain.size());
  fri::reduce_openings({extension_, folded, domain, claims, challenge});
  std::vector<merkle::Tree> layers;
  for (domain = domain.without_shift(); domain.log_size > 1; domain = domain.raised(1)) {
    const poly::Matrix leaves{std::exchange(folded, new_layer(domain.size() / 2)), 2, 0, Major::kRow};
    proof.add_cap(layers.emplace_back(scheme_.merkle, extension_, poly::Matrices(&leaves, 1)));
    fri::fold({extension_, folded, leaves.parts, domain, challenge});
  }
  gather(folded, {}, proof.more(2 * wide));

  const Words state = counting(kStarkHash.width);
  const uint64_t witness =
      hash::grind(streams, scheme_.merkle.sponge, {poly::on_host(state), 0, kStarkHash.rate - 1, shape_.grinding_bits});
  store(proof.more(sizeof(witness)).address(), witness);
  for (const stark::Commitment* commitment : {&main, &chunks})
    proof.add_openings(commitment->tree, element_bytes(field), shape_.queries);
  for (const merkle::Tree& layer : layers) proof.add_openings(layer, wide, shape_.queries);
  return proof.take();
}

}  // namespace zks::test
