#include "protocols/kzg/cells.hpp"

#include "protocols/kzg/blobs.hpp"
#include "protocols/kzg/fk20.hpp"
#include "protocols/kzg/recovery.hpp"

namespace zks {
namespace {

// One of the two.
struct CellSource {
  Span blobs;
  const KnownCells* known = nullptr;
};

class CellShare final : public BlobShare {
 public:
  CellShare(Stream& stream, Interval blobs, const KzgKey& key, const CellOutputs& outputs, const CellSource& source)
      : BlobShare(stream, blobs, key), outputs_(&outputs), source_(&source) {}

 private:
  struct Run {
    // Both have twice the size of the blobs.
    Span coefficients;
    Span values;
    std::optional<Recovery> recovery;
    std::optional<Fk20> fk20;
  };

  // Those that are not needed are left out.
  struct Transforms {
    std::unique_ptr<LocalTransform> interpolation;
    std::unique_ptr<Recovery::Transforms> recovery;
    std::unique_ptr<LocalTransform> extension;
    std::unique_ptr<LocalTransform> by_columns;
  };

  size_t prepare(size_t room) override {
    if (source_->known != nullptr) {
      transforms_.recovery = std::make_unique<Recovery::Transforms>(stream(), key());
    } else {
      transforms_.interpolation = std::make_unique<LocalTransform>(stream(), key().blob_domain(), Direction::kInverse,
                                                                   Orders{Order::kBitReversed, Order::kNatural});
    }
    transforms_.extension = std::make_unique<LocalTransform>(stream(), key().extended_domain(), Direction::kForward,
                                                             Orders{Order::kNatural, Order::kBitReversed});
    if (!outputs_->proofs.empty())
      transforms_.by_columns = std::make_unique<LocalTransform>(Fk20::column_transform(stream(), key()));
    return room;
  }

  void unprepare() override { transforms_ = {}; }

  Run lay_out(Interval blobs, Arena& arena) const {
    const size_t bytes = 2 * blobs.size * key().blob_bytes();
    Run run{.coefficients = arena.take(bytes), .values = arena.take(bytes)};
    if (source_->known != nullptr) run.recovery.emplace(stream(), key(), *source_->known, blobs, arena);
    if (!outputs_->proofs.empty()) run.fk20.emplace(stream(), key(), blobs.size, arena);
    return run;
  }

  void measure(Interval blobs, Arena& arena) const override { lay_out(blobs, arena); }

  void enqueue_run(Interval blobs, Arena& arena) override {
    const Run run = lay_out(blobs, arena);
    if (run.recovery) {
      recover(blobs, run, *run.recovery);
    } else {
      interpolate(blobs, run);
    }
    kernels().convert(stream(), run.values, Conversion::kToBytes);
    const Span proofs = run.fk20 ? run.fk20->prove(*transforms_.by_columns, run.coefficients) : Span();
    // The cells leave while the proofs are being made.
    copy(stream().outbound(), part_for(blobs, outputs_->cells, 2 * key().blob_bytes()), run.values);
    copy(stream(), part_for(blobs, outputs_->proofs, proofs.size() / blobs.size), proofs);
  }

  // Both leave the extended values, and the blobs' coefficients padded with zeros.
  void interpolate(Interval blobs, const Run& run) const {
    const Span uploaded = run.values.slice(0, run.values.size() / 2);
    upload_elements(uploaded, part_for(blobs, source_->blobs, key().blob_bytes()));
    fill(stream(), run.coefficients, 0);
    transforms_.interpolation->run(stream(), extended(run.coefficients),
                                   {uploaded, blobs.size, key().blob_domain().size()}, Scratch::kNone);
    transforms_.extension->run(stream(), extended(run.values), extended(run.coefficients), Scratch::kNone);
  }

  // Cells that disagree give a polynomial of higher degree. As in the specification, the cells are then those of all of
  // it, and the proofs those of its lower half.
  void recover(Interval blobs, const Run& run, const Recovery& recovery) const {
    const size_t bytes = key().blob_bytes();
    recovery.recover(*transforms_.recovery, run.values);
    fill(stream(), run.coefficients, 0);
    copy(stream(), run.coefficients, run.values, {bytes, blobs.size, 2 * bytes, 2 * bytes});
    transforms_.extension->run(stream(), extended(run.values), extended(run.values), Scratch::kNone);
  }

  Batch extended(const Span& span) const {
    return {span, span.size() / (2 * key().blob_bytes()), 2 * key().blob_domain().size()};
  }

  const CellOutputs* outputs_;
  const CellSource* source_;
  Transforms transforms_;
};

void check_proves_cells(const KzgKey& key) {
  if (!key.proves_cells()) fail(Status::kInvalidArgument, "the key knows no cells: make one with a cell_length");
}

void enqueue(StreamSet streams, const KzgKey& key, size_t blobs, const CellOutputs& outputs, const CellSource& source) {
  check_output(streams, outputs.cells, blobs, 2 * key.blob_bytes(), "cells");
  if (!outputs.proofs.empty()) {
    check_proves_cells(key);
    check_output(streams, outputs.proofs, blobs, key.cell_domain().size() * point_bytes(key.group()), "proofs");
  }
  const Span& input = source.known != nullptr ? source.known->bytes() : source.blobs;
  check_mutually_disjoint(std::array{outputs.cells, outputs.proofs, input}, "an operand");
  work_on_blobs(streams, key, blobs, [&](Stream& stream, Interval own) {
    return std::make_unique<CellShare>(stream, own, key, outputs, source);
  });
}

}  // namespace

void compute_cells(StreamSet streams, const KzgKey& key, const CellOutputs& outputs, const Span& blobs) {
  const TraceRange trace("zks::kzg_cells");
  enqueue(streams, key, check_blobs(key, blobs), outputs, {.blobs = blobs});
}

void recover_cells(StreamSet streams, const KzgKey& key, const CellOutputs& outputs, const Span& known,
                   std::span<const size_t> indexes, std::span<const size_t> counts) {
  const TraceRange trace("zks::kzg_recover");
  check_proves_cells(key);
  const KnownCells checked(key, known, indexes, counts);
  enqueue(streams, key, checked.blobs(), outputs, {.known = &checked});
}

}  // namespace zks
