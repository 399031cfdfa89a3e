#include "ops/ntt/pipeline.hpp"

#include "distribute/split.hpp"

namespace zks {
namespace {

// Host data moves in slabs of columns of about this size: smaller ones overlap sooner, larger ones fill the device.
constexpr size_t kSlabBytes = 32 << 20;
// The host copies rows shorter than this slowly.
constexpr size_t kMinRowBytes = 2048;
// One slab each can be uploading, computing and downloading.
constexpr size_t kWorkersPerStream = 3;
// Less than this is not worth another device.
constexpr size_t kBytesPerStream = 1 << 20;
// Each device of a row-major matrix has the host visit every row. With less of each, the visits cost more than the
// bytes.
constexpr size_t kRowBytesPerStream = 512;

void copy_columns(Stream& stream, const Matrix& to, size_t to_column, const Matrix& from, size_t from_column,
                  size_t count) {
  const auto [run, runs] = to.major == Major::kRow ? std::pair{count, to.rows} : std::pair{to.rows, count};
  copy(stream, to.from_column(to_column), from.from_column(from_column),
       {run * to.element_bytes, runs, to.pitch(), from.pitch()});
}

// Some of the columns. Each worker takes every so-many-th slab of them through buffers of its own.
class ColumnShare final : public Share {
 public:
  ColumnShare(Stream& stream, const Matrix& out, const Matrix& in, const LocalWork& work, Interval columns)
      : Share(stream), out_(out), in_(in), work_(work), columns_(columns) {}

  MemoryNeed need() const override {
    return {&stream().device(), work_.least_table_bytes + bytes_per_column(),
            work_.least_table_bytes + kWorkersPerStream * wanted_slab() * bytes_per_column()};
  }

  void reserve(size_t room) override {
    // Half is left for the tables, and for the caller's own vectors.
    const size_t most = std::max<size_t>(room / 2 / bytes_per_column(), 1);
    slab_ = std::min(wanted_slab(), most);
    const size_t workers = std::min({kWorkersPerStream, ceil_div(columns_.size, slab_), most / slab_});
    planned_bytes_ = workers * slab_ * bytes_per_column();
    run_ = work_.prepare(stream());
    while (workers_.size() < workers) {
      const Span out = Span::allocate(stream(), slab_ * column_bytes(out_));
      workers_.push_back({out, is_in_place() ? out : Span::allocate(stream(), slab_ * column_bytes(in_))});
    }
  }

  void unreserve() override {
    run_ = nullptr;
    workers_.clear();
  }

  size_t planned_bytes() const override { return planned_bytes_; }

  // Pinned memory needs no threads, and two that enqueue at the same instant would put their slabs under one mark.
  size_t staged_bytes() const override {
    return in_.span.is_pageable() || out_.span.is_pageable() ? columns_.size * bytes_per_column() : 0;
  }

  void enqueue() override {
    enqueue_each(workers_.size(), staged_bytes(), [&](size_t worker) {
      for (size_t done = worker * slab_; done < columns_.size; done += workers_.size() * slab_) {
        pass_through(workers_[worker], {columns_.begin + done, std::min(slab_, columns_.size - done)});
      }
    });
  }

 private:
  struct Buffers {
    Span out;
    Span in;
  };

  static size_t column_bytes(const Matrix& matrix) { return matrix.rows * matrix.element_bytes; }
  bool is_in_place() const { return in_.rows == out_.rows; }
  size_t bytes_per_column() const { return column_bytes(out_) + (is_in_place() ? 0 : column_bytes(in_)); }

  size_t wanted_slab() const {
    const size_t for_long_rows = in_.major == Major::kRow ? kMinRowBytes / in_.element_bytes : 1;
    return std::min(std::max(ceil_div(kSlabBytes, column_bytes(out_)), for_long_rows), columns_.size);
  }

  void pass_through(const Buffers& buffers, Interval columns) const {
    const Matrix source = in_.packed(buffers.in, columns.size);
    const Matrix target = out_.packed(buffers.out, columns.size);
    copy_columns(stream().inbound(), source, 0, in_, columns.begin, columns.size);
    run_(stream(), target.batch(), source.batch(), Scratch::kNone);
    copy_columns(stream().outbound(), out_, columns.begin, target, 0, columns.size);
  }

  const Matrix& out_;
  const Matrix& in_;
  const LocalWork& work_;
  Interval columns_;
  size_t slab_ = 0;
  size_t planned_bytes_ = 0;
  LocalWork::Run run_;
  std::vector<Buffers> workers_;
};

}  // namespace

void run_in_pipeline(StreamSet streams, const Matrix& out, const Matrix& in, const LocalWork& work) {
  const size_t most = in.major == Major::kRow ? std::max<size_t>(in.pitch() / kRowBytesPerStream, 1) : in.columns;
  const CudaStreams members =
      choose_members(streams.first(std::min(streams.size(), most)), out.span.size(), kBytesPerStream);
  Workspace workspace(members);
  const Shares shares = reserve_shares(workspace, members, Mobility::kMovable, [&](StreamSet some) {
    const std::vector<Interval> columns = shares_by_capacity(in.columns, some);
    Shares divided;
    for (size_t i = 0; i < some.size(); ++i) {
      if (columns[i].size != 0) divided.push_back(std::make_unique<ColumnShare>(*some[i], out, in, work, columns[i]));
    }
    return divided;
  });
  overwriting_input([&] { enqueue_shares(shares); });
}

}  // namespace zks
