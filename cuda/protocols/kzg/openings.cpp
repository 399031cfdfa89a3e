#include "protocols/kzg/openings.hpp"

#include "ops/ntt/local.hpp"
#include "ops/small_msm/table.hpp"
#include "protocols/kzg/blobs.hpp"

namespace zks {
namespace {

// A proof is the commitment to a quotient, so without points this commits to the blobs themselves.
class OpeningShare final : public BlobShare {
 public:
  OpeningShare(Stream& stream, Interval blobs, const KzgKey& key, const Openings& openings)
      : BlobShare(stream, blobs, key), openings_(&openings) {}

 private:
  struct Run {
    SumPlan plan;
    SumOperands sum;
    Division division;
  };

  bool divides() const { return !openings_->points.empty(); }
  Chunks chunks() const { return Chunks::of(key().blob_domain().log_size); }

  size_t prepare(size_t room) override {
    if (!divides()) return room;
    to_coefficients_ = std::make_unique<LocalTransform>(stream(), key().blob_domain(), Direction::kInverse,
                                                        Orders{Order::kBitReversed, Order::kNatural});
    to_values_ = std::make_unique<LocalTransform>(stream(), key().blob_domain(), Direction::kForward,
                                                  Orders{Order::kNatural, Order::kBitReversed});
    return room;
  }

  void unprepare() override {
    to_coefficients_.reset();
    to_values_.reset();
  }

  Run lay_out(size_t blobs, Arena& arena) const {
    const Multiples& multiples = key().multiples();
    Run run{plan_sums(multiples.windows(), blobs, key().blob_domain().size(), lanes_of(stream()))};
    run.sum = {.results = arena.take(blobs * point_bytes(key().group())),
               .scratch = arena.take(run.plan.scratch_bytes(key().group())),
               .multiples = multiples.on(stream()),
               .scalars = arena.take(blobs * key().blob_bytes()),
               .scalar_vectors = {blobs},
               .base_vectors = {1}};
    if (!divides()) return run;
    run.division = {.coefficients = run.sum.scalars,
                    .remainders = arena.take(blobs * kScalarBytes),
                    .points = arena.take(blobs * kScalarBytes),
                    .chunk_values = arena.take(blobs * chunks().count * kScalarBytes)};
    return run;
  }

  void measure(Interval blobs, Arena& arena) const override { lay_out(blobs.size, arena); }

  void enqueue_run(Interval blobs, Arena& arena) override {
    const auto [plan, sum, division] = lay_out(blobs.size, arena);
    upload_elements(sum.scalars, part_for(blobs, openings_->blobs, key().blob_bytes()));
    if (divides()) divide(blobs, division);
    const SmallMsmTable& msms = table_for<SmallMsmTable>(key().group());
    msms.reduce_scalars(stream(), sum.scalars, sum.scalars, ScalarForm::kMontgomery);
    msms.sum(stream(), plan, sum);
    copy(stream(), part_for(blobs, openings_->proofs, point_bytes(key().group())), sum.results);
    if (divides()) copy(stream(), part_for(blobs, openings_->values, kScalarBytes), division.remainders);
  }

  // As coefficients, where a point inside the domain is no special case.
  void divide(Interval blobs, const Division& division) const {
    const Batch batch{division.coefficients, blobs.size, key().blob_domain().size()};
    upload_elements(division.points, part_for(blobs, openings_->points, kScalarBytes));
    to_coefficients_->run(stream(), batch, batch, Scratch::kNone);
    kernels().divide(stream(), division, chunks());
    to_values_->run(stream(), batch, batch, Scratch::kNone);
    kernels().convert(stream(), division.remainders, Conversion::kToBytes);
  }

  const Openings* openings_;
  std::unique_ptr<LocalTransform> to_coefficients_;
  std::unique_ptr<LocalTransform> to_values_;
};

size_t check_key_and_blobs(const KzgKey& key, const Span& blobs) {
  if (key.proves_cells())
    fail(Status::kInvalidArgument, "the key proves cells: to commit and open, make one with a cell_length of zero");
  return check_blobs(key, blobs);
}

void enqueue(StreamSet streams, const KzgKey& key, size_t blobs, const Openings& openings) {
  check_mutually_disjoint(std::array{openings.proofs, openings.values, openings.blobs, openings.points}, "an operand");
  work_on_blobs(streams, key, blobs, [&](Stream& stream, Interval own) {
    return std::make_unique<OpeningShare>(stream, own, key, openings);
  });
}

}  // namespace

void commit_to_blobs(StreamSet streams, const KzgKey& key, const Span& commitments, const Span& blobs) {
  const TraceRange trace("zks::kzg_commit");
  const size_t count = check_key_and_blobs(key, blobs);
  check_output(streams, commitments, count, point_bytes(key.group()), "commitments");
  enqueue(streams, key, count, {.proofs = commitments, .blobs = blobs});
}

void open_blobs(StreamSet streams, const KzgKey& key, const Openings& openings) {
  const TraceRange trace("zks::kzg_open");
  const size_t count = check_key_and_blobs(key, openings.blobs);
  check_same_length(count_elements(openings.points, kScalarBytes, "points"), "points", count, "blobs");
  check_reduced(key, openings.points, [](size_t index) { return "the point for blob " + std::to_string(index); });
  check_output(streams, openings.proofs, count, point_bytes(key.group()), "proofs");
  check_output(streams, openings.values, count, kScalarBytes, "values");
  enqueue(streams, key, count, openings);
}

}  // namespace zks
