#include "protocols/kzg/recovery.hpp"

#include "ops/numbers/field_table.hpp"
#include "protocols/kzg/blobs.hpp"
#include "protocols/kzg/fk20.hpp"

namespace zks {
namespace {

constexpr Orders kToValues{Order::kNatural, Order::kBitReversed};
constexpr Orders kToCoefficients{Order::kBitReversed, Order::kNatural};

Domain shifted_domain(const KzgKey& key) {
  Domain domain = key.extended_domain();
  domain.shift = table_for<FieldTable>(domain.field).generator();
  return domain;
}

void check_indexes(size_t blob, std::span<const size_t> indexes, size_t cells) {
  if (indexes.size() < cells / 2 || indexes.size() > cells) {
    fail(Status::kInvalidArgument, "blob ", blob, " has ", indexes.size(), " cells, but recovery takes ", cells / 2,
         " to ", cells);
  }
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (indexes[i] >= cells)
      fail(Status::kInvalidArgument, "blob ", blob, ": cell index ", indexes[i], " is not below ", cells);
    if (i > 0 && indexes[i] <= indexes[i - 1]) {
      fail(Status::kInvalidArgument, "blob ", blob, ": cell index ", indexes[i], " follows ", indexes[i - 1],
           ", but they must ascend without repeats");
    }
  }
}

}  // namespace

KnownCells::KnownCells(const KzgKey& key, Span cells, std::span<const size_t> indexes, std::span<const size_t> counts)
    : bytes_(std::move(cells)) {
  const size_t length = key.cell_length();
  const size_t per_blob = key.cell_domain().size();
  check_same_length(count_elements(bytes_, length * kScalarBytes, "known cells"), "the list of known cells",
                    indexes.size(), "indexes");
  for (const size_t count : counts) {
    const size_t first = starts_.back();
    if (count > indexes.size() - first)
      fail(Status::kLengthMismatch, "the counts add up to more than the ", indexes.size(), " known cells");
    check_indexes(blobs(), indexes.subspan(first, count), per_blob);
    sources_.resize(sources_.size() + per_blob, kMissingCell);
    for (size_t i = first; i < first + count; ++i) sources_[blobs() * per_blob + indexes[i]] = i;
    starts_.push_back(first + count);
  }
  if (starts_.back() != indexes.size())
    fail(Status::kLengthMismatch, "the counts add up to ", starts_.back(), ", not to ", indexes.size(), " known cells");
  check_reduced(key, bytes_, [&](size_t index) {
    const auto blob = std::ranges::upper_bound(starts_, index / length) - starts_.begin() - 1;
    return "blob " + std::to_string(blob) + ": element " + std::to_string(index % length) + " of cell " +
           std::to_string(indexes[index / length]);
  });
}

Recovery::Transforms::Transforms(Stream& stream, const KzgKey& key)
    : inverse(stream, key.extended_domain(), Direction::kInverse, kToCoefficients),
      shifted_forward(stream, shifted_domain(key), Direction::kForward, kToValues),
      shifted_inverse(stream, shifted_domain(key), Direction::kInverse, kToCoefficients) {}

Recovery::Recovery(Stream& stream, const KzgKey& key, const KnownCells& known, Interval blobs, Arena& arena)
    : stream_(&stream), key_(&key), known_(&known), blobs_(blobs) {
  const size_t per_blob = 2 * key.blob_domain().size() / key.cell_length();
  cells_ = arena.take(known.of(blobs).size * key.cell_length() * kScalarBytes);
  constants_ = arena.take(per_blob * kScalarBytes);
  factors_ = {.sources = arena.take(blobs.size * per_blob * sizeof(uint64_t)),
              .values = arena.take(blobs.size * per_blob * kScalarBytes),
              .shifted_inverses = arena.take(blobs.size * per_blob * kScalarBytes)};
}

void Recovery::recover(const Transforms& transforms, const Span& coefficients) const {
  const KzgTable& kernels = table_for<KzgTable>(key_->group());
  Stream& stream = *stream_;
  const Interval own = known_->of(blobs_);
  copy(stream, cells_, part_for(own, known_->bytes(), key_->cell_length() * kScalarBytes));
  kernels.convert(stream, cells_, Conversion::kFromBytes);

  copy(stream, factors_.sources, part_for(blobs_, known_->sources(), factors_.sources.size() / blobs_.size));
  fill_cell_constants(stream, *key_, constants_);
  kernels.vanish_on_cells(stream, factors_, constants_,
                          shifted_domain(*key_).raised(ceil_log2(key_->cell_length())).shift);

  const Batch batch{coefficients, blobs_.size, 2 * key_->blob_domain().size()};
  kernels.scale_cells(stream, coefficients, cells_, factors_.values, factors_.sources, own.begin);
  transforms.inverse.run(stream, batch, batch, Scratch::kNone);
  transforms.shifted_forward.run(stream, batch, batch, Scratch::kNone);
  kernels.scale_cells(stream, coefficients, coefficients, factors_.shifted_inverses, {}, 0);
  transforms.shifted_inverse.run(stream, batch, batch, Scratch::kNone);
}

}  // namespace zks
