#include "ops/hash/hash.hpp"

#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/operands.hpp"

namespace zks::hash {

Hash::Hash(FieldId field, Shape shape, std::shared_ptr<const Permutation> permutation)
    : field_(field), shape_(shape), permutation_(std::move(permutation)) {
  for (const auto& [name, length] : {std::pair{"rate", shape.rate}, std::pair{"digest_length", shape.digest_length}}) {
    if (length == 0 || length >= shape.width)
      fail(Status::kInvalidArgument, name, " is ", length, ", but must be from 1 to ", shape.width - 1);
  }
}

Hash Hash::poseidon2(FieldId field, Shape shape, const RoundConstants& constants) {
  const HashTable& table = table_for<HashTable>(field);
  const auto check = [&](const Span& list, const char* name) {
    await_host_access(list, Mode::kRead);
    poly::check_constants(field, Span::pageable(list.address(), list.size()), name);
  };
  check(constants.initial, "initial");
  check(constants.internal, "internal");
  check(constants.terminal, "terminal");
  return {field, shape, table.poseidon2(shape.width, constants)};
}

void Hash::check_compresses() const {
  if (2 * shape_.digest_length <= shape_.width) return;
  fail(Status::kInvalidArgument, "a state of ", shape_.width, " elements has no room for two digests of ",
       shape_.digest_length);
}

void Hash::check_absorbs(FieldId column_field) const {
  if (entry_of(column_field).base == field_) return;
  fail(Status::kInvalidArgument, "the columns are in the ", entry_of(column_field).name,
       " field, but the hash is over ", entry_of(field_).name);
}

void permute(const Hash& hash, Shards states) {
  const TraceRange trace("zks::hash::permute");
  const poly::Operands operands({{"states", states}}, {});
  const auto stream_for = [&](const Span& shard) -> Stream& {
    count_elements(shard, hash.state_bytes(), "a shard of states");
    return operands.stream_for(shard, element_bytes(hash.field()), "states");
  };
  for (const Span& shard : states) {
    if (!shard.empty()) stream_for(shard);
  }
  overwriting_input([&] {
    for (const Span& shard : states) {
      if (shard.empty()) continue;
      Op op(stream_for(shard), Length::kLong);
      hash.permutation().launch(op, shard.size() / hash.state_bytes(), PermutePass{op.write(shard)});
    }
  });
}

void compress(const Hash& hash, Shards output, Shards input) {
  const TraceRange trace("zks::hash::compress");
  hash.check_compresses();
  const poly::Operands operands({{"output", output}}, {{"input", input}});
  if (total_bytes(input) != 2 * total_bytes(output)) {
    fail(Status::kLengthMismatch, "input has ", total_bytes(input), " bytes, which is not twice the ",
         total_bytes(output), " of output");
  }
  std::vector<std::tuple<Stream*, Span, Span>> launches;
  size_t offset = 0;
  for (const Span& shard : output) {
    if (shard.empty()) continue;
    count_elements(shard, hash.digest_bytes(), "a shard of output");
    const size_t bytes = element_bytes(hash.field());
    Stream& stream = operands.stream_for(shard, bytes, "output");
    launches.emplace_back(&stream, shard, range_on(stream, input, {2 * offset, 2 * shard.size()}, bytes));
    offset += shard.size();
  }
  for (const auto& [stream, parents, children] : launches) {
    Op op(*stream, Length::kLong);
    hash.permutation().launch(op, CompressPass{.children = op.read(children),
                                               .child_count = children.size() / hash.digest_bytes(),
                                               .digest_length = hash.shape().digest_length,
                                               .levels = 1,
                                               .parents = op.write(parents)});
  }
}

}  // namespace zks::hash
