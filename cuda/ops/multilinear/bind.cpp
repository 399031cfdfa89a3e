#include "distribute/split.hpp"
#include "ops/multilinear/kernels.hpp"
#include "ops/multilinear/pairs.hpp"
#include "ops/multilinear/table.hpp"

namespace zks::multilinear {
namespace {

using namespace expression;

// The positions of the readings.
enum Operand : uint8_t { kValue, kAtZero, kAtOne, kOutput };
using Readings = std::array<Reading, 4>;

class BindShare final : public Share {
 public:
  BindShare(const Worker& worker, std::span<const Reading> readings)
      : Share(*worker.stream), worker_(worker), readings_(readings) {}

  MemoryNeed need() const override {
    return {&stream().device(), Windows(worker_, readings_, 0).scratch_bytes(),
            Windows(worker_, readings_, SIZE_MAX).scratch_bytes()};
  }

  void reserve(size_t room) override {
    windows_ = std::make_unique<Windows>(worker_, readings_, room);
    planned_bytes_ = windows_->scratch_bytes();
    windows_->allocate();
  }

  void unreserve() override { windows_.reset(); }
  size_t planned_bytes() const override { return planned_bytes_; }
  size_t staged_bytes() const override { return windows_->fetched_bytes(); }

  void enqueue() override {
    const Matrix& output = *readings_[kOutput].matrix;
    windows_->for_each([&](Interval rows, std::span<const Located> located) {
      Op op(stream(), length_for(rows.size * output.width() * output.element_bytes()));
      for (const Operand input : {kValue, kAtZero, kAtOne}) op.read(located[input].span);
      op.write(located[kOutput].span);
      table_for<MultilinearTable>(output.field())
          .bind(op, {.value = located[kValue].view,
                     .at_zero = located[kAtZero].view,
                     .at_one = located[kAtOne].view,
                     .out = located[kOutput].view,
                     .first_row = static_cast<uint32_t>(rows.begin),
                     .rows = static_cast<uint32_t>(rows.size),
                     .columns = static_cast<uint32_t>(output.width()),
                     .is_row_major = output.major() == Major::kRow,
                     .has_base_input = readings_[kAtZero].matrix->field() != output.field()});
    });
  }

 private:
  const Worker& worker_;
  std::span<const Reading> readings_;
  size_t planned_bytes_ = 0;
  std::unique_ptr<Windows> windows_;
};

void check_shapes(const Matrix& output, const Matrix& input) {
  is_wide(input, output.field(), "an input");
  check_has_pairs(input, "an input");
  check_same_length(output.rows(), "an output", input.rows() / 2, "half of its input");
  check_same_length(output.width(), "a row of an output", input.width(), "a row of its input");
}

}  // namespace

void bind(std::span<const Matrix> outputs, std::span<const Matrix> inputs, const Span& value, FirstVariable first) {
  const TraceRange trace("zks::multilinear::bind");
  if (outputs.empty()) fail(Status::kInvalidArgument, "the list of outputs is empty");
  const FieldId field = outputs[0].field();
  table_for<MultilinearTable>(field);
  check_same_length(outputs.size(), "the list of output matrices", inputs.size(), "that of input matrices");
  check_same_length(count_elements(value, element_bytes(field), "value"), "value", 1, "one element");
  const Matrix uniform = uniform_row(field, value, "value");

  std::vector<Worker> workers;
  // Of each worker.
  std::vector<Readings> readings;
  for (size_t i = 0; i < outputs.size(); ++i) {
    check_shapes(outputs[i], inputs[i]);
    const Interval columns{0, inputs[i].width()};
    for (const Worker& worker : workers_of(outputs[i], "an output")) {
      workers.push_back(worker);
      check_compatible(*workers[0].stream, *worker.stream, "the list of outputs");
      readings.push_back({Reading::all_of(uniform), half_of(inputs[i], columns, 0, first),
                          half_of(inputs[i], columns, 1, first), Reading::all_of(outputs[i])});
    }
  }
  check_operands(*workers[0].stream, outputs, inputs, uniform);

  const CudaStreams members = members_of(workers);
  Workspace workspace(members);
  enqueue_shares(reserve_shares(workspace, members, Mobility::kFixed, [&](StreamSet /*members*/) {
    Shares shares;
    for (size_t i = 0; i < workers.size(); ++i) shares.push_back(std::make_unique<BindShare>(workers[i], readings[i]));
    return shares;
  }));
}

}  // namespace zks::multilinear
