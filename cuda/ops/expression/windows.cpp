#include "ops/expression/windows.hpp"

#include "distribute/split.hpp"

namespace zks::expression {
namespace {

// Copying this many rows that are local anyway costs less than another launch.
constexpr size_t kSmallWindow = 128;
// Larger windows would gain little, and the first one's copy overlaps no work.
constexpr size_t kLargestBuffer = 256 << 20;
constexpr size_t kAlignment = 32;

size_t bytes_to_fetch(const Reading& reading, const Source& source) {
  if (source.part != nullptr) return 0;
  return round_up(source.rows.size * reading.columns.size * reading.matrix->element_bytes(), kAlignment);
}

}  // namespace

std::vector<Worker> workers_of(const Matrix& output, const char* name) {
  std::vector<Worker> workers;
  for (const Matrix::Part& part : output.parts()) {
    Stream& home = home_of(part.span, name);
    check_kernel_operand(home, part.span, output.element_bytes(), name);
    workers.push_back({home.shared_from_this(), part.rows});
    check_compatible(*workers[0].stream, home, name);
  }
  return workers;
}

CudaStreams members_of(std::span<const Worker> workers) {
  CudaStreams streams;
  for (const Worker& worker : workers) streams.push_back(worker.stream);
  return one_for_each_device(streams);
}

Windows::Windows(const Worker& worker, std::span<const Reading> readings, size_t room)
    : stream_(worker.stream.get()), readings_(readings) {
  for (const Reading& reading : readings) {
    if (reading.is_periodic() && reading.columns.size != 0)
      periodic_bytes_ += bytes_to_fetch(reading, source_of(*stream_, reading, worker.rows));
  }
  const size_t buffer_room = std::min((room - std::min(room, periodic_bytes_)) / 2, kLargestBuffer);
  const std::vector<size_t> ends = cuts(worker.rows);
  size_t begin = worker.rows.begin;
  for (size_t i = 0; i < ends.size(); ++i) {
    if (i + 1 < ends.size() && ends[i + 1] - begin <= kSmallWindow) continue;
    add({begin, ends[i] - begin}, buffer_room);
    begin = ends[i];
  }
}

// The rows at which a reading in natural order enters another part, in order, and then the end.
std::vector<size_t> Windows::cuts(Interval rows) const {
  std::vector<size_t> found{rows.end()};
  for (const Reading& reading : readings_) {
    if (reading.is_periodic() || reading.is_turned() || reading.is_whole_on(*stream_)) continue;
    for (const Matrix::Part& part : reading.matrix->parts()) {
      const size_t cut = ceil_div((part.rows.begin + reading.cycle - reading.offset) % reading.cycle, reading.step);
      if (rows.begin < cut && cut < rows.end()) found.push_back(cut);
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

// Halves a window, at the middle of its block, while it needs too much room or fetches far more rows than it has.
void Windows::add(Interval rows, size_t room) {
  size_t bytes = 0;
  bool is_wasteful = false;
  for (const Reading& reading : readings_) {
    if (reading.is_periodic()) continue;
    const Source source = source_of(*stream_, reading, rows);
    bytes += bytes_to_fetch(reading, source);
    is_wasteful = is_wasteful || (source.part == nullptr && source.rows.size > 2 * rows.size);
  }
  if ((bytes > room && rows.size > kSmallWindow) || (is_wasteful && enclosing_block(rows).size > kSmallWindow)) {
    const Interval block = enclosing_block(rows);
    const size_t middle = block.begin + block.size / 2;
    add({rows.begin, middle - rows.begin}, room);
    return add({middle, rows.end() - middle}, room);
  }
  windows_.push_back(rows);
  fetching_windows_ += bytes != 0 ? 1 : 0;
  fetched_bytes_ += bytes;
  buffer_bytes_ = std::max(buffer_bytes_, bytes);
}

void Windows::allocate() { scratch_ = Span::allocate(*stream_, scratch_bytes()); }

void Windows::for_each(const std::function<void(Interval, std::span<const Located>)>& work) const {
  std::vector<Located> located(readings_.size());
  Span for_periods = scratch_.slice(0, periodic_bytes_);
  for (size_t i = 0; i < readings_.size(); ++i) {
    if (readings_[i].is_periodic() && readings_[i].columns.size != 0)
      located[i] = fetch(*stream_, readings_[i], windows_[0], for_periods);
  }
  Stream& copier = buffers() > 1 ? stream_->inbound() : *stream_;
  size_t turn = 0;
  for (const Interval window : windows_) {
    Span free = scratch_.slice(periodic_bytes_ + turn * buffer_bytes_, buffer_bytes_);
    for (size_t i = 0; i < readings_.size(); ++i) {
      if (!readings_[i].is_periodic()) located[i] = fetch(copier, readings_[i], window, free);
    }
    if (free.size() < buffer_bytes_) turn = (turn + 1) % buffers();
    work(window, located);
  }
}

Located Windows::fetch(Stream& copier, const Reading& reading, Interval window, Span& free) const {
  const Source source = source_of(*stream_, reading, window);
  if (source.part != nullptr) return locate(reading, source, {});
  const Span fetched = free.slice(0, bytes_to_fetch(reading, source));
  free = free.from(fetched.size());
  reading.matrix->copy_to(copier, fetched, reading.columns, source.rows);
  return locate(reading, source, fetched);
}

}  // namespace zks::expression
