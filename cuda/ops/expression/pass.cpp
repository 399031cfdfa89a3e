#include "ops/expression/pass.hpp"

#include <utility>

#include "distribute/split.hpp"
#include "launch/constants.hpp"
#include "ops/expression/points.hpp"
#include "ops/expression/table.hpp"
#include "runtime/memory/tables.hpp"

namespace zks::expression {
namespace {

// A block that needs memory of its own takes tile after tile, so that a grid that fills the device is enough.
constexpr size_t kBlocksPerMultiprocessor = 12;
// With no more than this many, a block mostly waits for its own loads.
constexpr size_t kIdleBlocksPerMultiprocessor = 4;
constexpr size_t kLargestBlockScratch = size_t{1} << 30;
// The partial sums that one thread adds up.
constexpr size_t kSumFanIn = 64;

// A program on one device: its routines, each with the instruction that ends it, and then the constants.
struct Image {
  Span prologue;
  // With the strands behind it.
  Span body;
  Span constants;
  Strands strands;
};

Image image_on(Stream& stream, const Program& program) {
  const auto length_of = [](const Routine& routine) { return static_cast<uint32_t>(routine.instructions.size() + 1); };
  Strands strands{.count = 0};
  uint32_t length = length_of(program.body);
  for (const Routine& strand : program.strands)
    strands.starts[strands.count++] = std::exchange(length, length + length_of(strand));
  const size_t body_at = length_of(program.prologue) * sizeof(Instruction);
  const size_t constants_at = body_at + length * sizeof(Instruction);
  const size_t bytes = constants_at + program.constants.size();
  const Span all = cached_table(stream, "program " + std::to_string(program.id), bytes, [&](const Span& table) {
    std::vector<std::byte> image(bytes);
    const auto place = [&](const Routine& routine, size_t at) {
      std::ranges::copy(std::as_bytes(std::span(routine.instructions)), &image[at]);
    };
    place(program.prologue, 0);
    place(program.body, body_at);
    for (uint32_t i = 0; i < strands.count; ++i)
      place(program.strands[i], body_at + strands.starts[i] * sizeof(Instruction));
    std::ranges::copy(program.constants, &image[constants_at]);
    copy(stream, table, Span::pageable(image.data(), bytes));
  });
  return {all.slice(0, body_at), all.slice(body_at, constants_at - body_at), all.from(constants_at), strands};
}

class PassShare final : public Share {
 public:
  // The first of several shares also has room for the sums of all.
  PassShare(const Pass& pass, const Worker& worker, size_t gathered)
      : Share(*worker.stream), pass_(pass), program_(*pass.program), worker_(worker), gathered_(gathered) {}

  MemoryNeed need() const override {
    const size_t full = std::min(full_grid() * block_bytes(), kLargestBlockScratch);
    return {&stream().device(), block_bytes() + Windows(worker_, pass_.readings, 0).scratch_bytes(),
            full + Windows(worker_, pass_.readings, SIZE_MAX).scratch_bytes()};
  }

  void reserve(size_t room) override {
    blocks_ = wanted_blocks(worker_.rows.size);
    if (block_bytes() != 0)
      blocks_ = std::clamp<size_t>(std::min(room / 2, kLargestBlockScratch) / block_bytes(), 1, full_grid());
    windows_ = std::make_unique<Windows>(worker_, pass_.readings, room - std::min(room, blocks_ * block_bytes()));
    planned_bytes_ = blocks_ * block_bytes() + windows_->scratch_bytes();

    memory_.image = image_on(stream(), program_);
    if (pass_.domain) memory_.points = point_factors(stream(), *pass_.domain, pass_.order);
    memory_.views = Span::allocate(stream(), (kChallengesView + pass_.readings.size()) * sizeof(RowView));
    memory_.uniforms = Span::allocate(stream(), program_.uniforms * element_bytes(program_.field));
    memory_.slots = Span::allocate(stream(), blocks_ * slot_bytes());
    memory_.sums = Span::allocate(stream(), blocks_ * kBlockThreads * pass_.sums.size());
    memory_.gathered = Span::allocate(stream(), gathered_ * pass_.sums.size());
    windows_->allocate();
  }

  void unreserve() override {
    memory_ = {};
    windows_.reset();
  }

  size_t planned_bytes() const override { return planned_bytes_; }
  size_t staged_bytes() const override { return windows_->fetched_bytes(); }

  void enqueue() override {
    fill(stream(), memory_.sums, 0);
    windows_->for_each([&](Interval rows, std::span<const Located> located) {
      upload_views(located);
      if (rows.begin == worker_.rows.begin && program_.uniforms != 0) run_prologue(located[0].span);
      run_body(rows, located);
    });
    if (!pass_.sums.empty()) add_up(memory_.sums);
  }

  // Over its rows, once it is enqueued.
  Span sums() const { return memory_.sums.slice(0, pass_.sums.size()); }

  // Over the rows of all shares, of which this is the first.
  Span total(const Shares& shares) const {
    if (shares.size() == 1) return sums();
    const size_t bytes = pass_.sums.size();
    for (size_t i = 0; i < shares.size(); ++i)
      copy(stream(), memory_.gathered.slice(i * bytes, bytes), static_cast<const PassShare&>(*shares[i]).sums());
    add_up(memory_.gathered);
    return memory_.gathered.slice(0, bytes);
  }

 private:
  struct Memory {
    Image image;
    PointFactors points;
    Span views;
    Span uniforms;
    Span slots;
    Span sums;
    Span gathered;
  };

  const ExpressionTable& table() const { return table_for<ExpressionTable>(program_.field); }

  size_t tiles(size_t rows) const {
    return ceil_div(rows, kBlockThreads * rows_per_thread(element_bytes(entry_of(program_.field).base)));
  }

  size_t multiprocessors() const { return stream().device().properties().multiprocessors; }

  size_t wanted_blocks(size_t rows) const {
    const bool idles = tiles(rows) <= multiprocessors() * kIdleBlocksPerMultiprocessor;
    return tiles(rows) * (idles ? std::max<size_t>(program_.strands.size(), 1) : 1);
  }

  size_t full_grid() const {
    return std::min(wanted_blocks(worker_.rows.size), multiprocessors() * kBlocksPerMultiprocessor);
  }

  uint32_t body_planes() const {
    uint32_t planes = program_.body.planes;
    for (const Routine& strand : program_.strands) planes = std::max(planes, strand.planes);
    return planes;
  }

  // Both are for each block.
  size_t slot_bytes() const {
    const size_t planes = std::max({program_.prologue.planes, body_planes(), kSharedPlanes});
    return (planes - kSharedPlanes) * kPlaneBytes * kBlockThreads;
  }

  size_t block_bytes() const { return slot_bytes() + kBlockThreads * pass_.sums.size(); }

  void upload_views(std::span<const Located> located) const {
    const auto row_of = [&](const Span& elements) {
      return RowView{reinterpret_cast<uintptr_t>(elements.address()), element_bytes(program_.field)};
    };
    std::vector<RowView> views(kChallengesView);
    views[kConstantsView] = row_of(memory_.image.constants);
    views[kUniformsView] = row_of(memory_.uniforms);
    views[kLowPowersView] = memory_.points.low;
    views[kHighPowersView] = memory_.points.high;
    for (const Located& one : located) views.push_back(one.view);
    copy_constants(stream(), memory_.views, Span::pageable(views.data(), memory_.views.size()));
  }

  void run_prologue(const Span& challenges) const {
    Op op(stream(), Length::kShort);
    op.read(challenges);
    op.read(memory_.image.constants);
    op.write(memory_.uniforms);
    table().run(op, {.instructions = memory_.image.prologue,
                     .views = memory_.views,
                     .end_row = 1,
                     .blocks = 1,
                     .planes = program_.prologue.planes,
                     .scratch = memory_.slots});
  }

  void run_body(Interval rows, std::span<const Located> located) const {
    Op op(stream(), Length::kLong);
    for (const Span* span : {&memory_.image.constants, &memory_.uniforms, &memory_.points.tables}) op.read(*span);
    for (const Located& input : located.first(located.size() - pass_.written)) op.read(input.span);
    for (const Located& output : located.last(pass_.written)) op.write(output.span);
    const bool splits = wanted_blocks(rows.size) > tiles(rows.size) && blocks_ >= program_.strands.size();
    const Strands strands = splits ? memory_.image.strands : Strands{};
    table().run(op, {.instructions = memory_.image.body,
                     .strands = strands,
                     .views = memory_.views,
                     .first_row = static_cast<uint32_t>(rows.begin),
                     .end_row = static_cast<uint32_t>(rows.end()),
                     .blocks = static_cast<uint32_t>(std::min(blocks_ / strands.count, tiles(rows.size))),
                     .planes = body_planes(),
                     .scratch = memory_.slots,
                     .sums = memory_.sums,
                     .sum_count = static_cast<uint32_t>(pass_.sums.size() / element_bytes(program_.field))});
  }

  // Of lists of sums that lie end to end, leaves the total in the first.
  void add_up(Span lists) const {
    const size_t bytes = pass_.sums.size();
    while (lists.size() > bytes) {
      const Span fewer = lists.slice(0, ceil_div(lists.size() / bytes, kSumFanIn) * bytes);
      table().sum(stream(), fewer, lists);
      lists = fewer;
    }
  }

  const Pass& pass_;
  const Program& program_;
  const Worker& worker_;
  size_t gathered_;
  size_t blocks_ = 0;
  size_t planned_bytes_ = 0;
  std::unique_ptr<Windows> windows_;
  Memory memory_;
};

}  // namespace

void run_pass(const Pass& pass, std::span<const Worker> workers) {
  const CudaStreams members = members_of(workers);
  Workspace workspace(members);
  const Shares shares = reserve_shares(workspace, members, Mobility::kFixed, [&](StreamSet /*members*/) {
    Shares all;
    for (const Worker& worker : workers)
      all.push_back(std::make_unique<PassShare>(pass, worker, all.empty() && workers.size() > 1 ? workers.size() : 0));
    return all;
  });
  enqueue_shares(shares);
  if (pass.sums.empty()) return;
  const auto& first = static_cast<const PassShare&>(*shares[0]);
  copy(first.stream(), pass.sums, first.total(shares));
}

}  // namespace zks::expression
