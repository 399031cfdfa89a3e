#include "ops/msm/bases.hpp"

#include <map>
#include <numeric>

#include "distribute/split.hpp"
#include "ops/msm/points.hpp"
#include "ops/msm/table.hpp"

namespace zks {
namespace {

// Below this many points for each device, an MSM gains little from being split, and copies cost little memory.
constexpr size_t kMinShardedPerDevice = 1 << 16;
// Narrower stripes balance shorter ranges, and make the copies of scalars less efficient.
constexpr size_t kMaxStripe = 1 << 11;
constexpr size_t kMinStripesPerShard = 8;

std::vector<Bases::Shard> replicate(CudaStreams& members, size_t size) {
  members = one_for_each_device(members);
  return {members.size(), {{}, Stripes::only({0, size}), size}};
}

std::vector<Bases::Shard> deal(CudaStreams& members, std::span<const size_t> runs, size_t size) {
  const size_t period = std::reduce(runs.begin(), runs.end());
  CudaStreams used;
  std::vector<Bases::Shard> shards;
  for (size_t i = 0, begin = 0; i < members.size(); begin += runs[i++]) {
    const Stripes own{period, {begin, runs[i]}};
    if (own.count_before(size) == 0) continue;
    shards.push_back({{}, own, own.count_before(size), i});
    used.push_back(members[i]);
  }
  members = used;
  return shards;
}

// Drops the padding and applies the flags on the way through the staging slots.
void upload_records(Stream& stream, const Span& to, const Span& records, const BasesOptions& options, Stripes stripes,
                    size_t bytes) {
  const size_t stride = options.stride != 0 ? options.stride : bytes;
  await_host_access(records, Mode::kRead);
  upload(stream, to, bytes, [&](size_t offset, std::span<std::byte> chunk) {
    for (size_t i = 0; i < chunk.size() / bytes; ++i) {
      const size_t base = stripes.global(offset / bytes + i);
      const std::byte* record = records.address() + (options.selection ? (*options.selection)[base] : base) * stride;
      if (options.infinity_offset && record[*options.infinity_offset] != std::byte{0}) {
        std::memset(&chunk[i * bytes], 0, bytes);
      } else {
        std::memcpy(&chunk[i * bytes], record, bytes);
      }
    }
  });
}

}  // namespace

std::vector<size_t> runs_for(Placement placement, StreamSet streams, size_t size) {
  const size_t count = streams.size();
  std::vector<size_t> runs(count, 1);
  if (placement == Placement::kCyclic || size == 0) return runs;
  const size_t period = count * std::clamp<size_t>(size / count / kMinStripesPerShard, 1, kMaxStripe);
  const std::vector<Interval> stripes = shares_by_capacity(period, streams);
  for (size_t i = 0; i < count; ++i)
    runs[i] = (placement == Placement::kSharded ? stripes[i] : even_shard(size, count, i)).size;
  return runs;
}

void check_record_layout(GroupId group, const BasesOptions& options) {
  const size_t bytes = point_bytes(group);
  const size_t stride = options.stride != 0 ? options.stride : bytes;
  if (stride < bytes) fail(Status::kInvalidArgument, "stride ", stride, " is less than a point's ", bytes, " bytes");
  if (options.infinity_offset && (*options.infinity_offset < bytes || *options.infinity_offset >= stride)) {
    fail(Status::kInvalidArgument, "infinity_offset ", *options.infinity_offset, " is not between the point's ", bytes,
         " bytes and the stride ", stride);
  }
}

Bases::Bases(StreamSet streams, GroupId group, const Span& records, const BasesOptions& options) : group_(group) {
  const TraceRange trace("zks::upload_bases");
  const size_t bytes = point_bytes(group);
  const size_t stride = options.stride != 0 ? options.stride : bytes;
  check_record_layout(group, options);
  if (stride != bytes && records.owner() != nullptr) {
    fail(Status::kUnsupported, "points on a device must be bare: records of ", stride, " bytes are read on the host");
  }
  check_in_set(streams, records, "points");
  size_ = options.selection ? options.selection->size() : count_elements(records, stride, "points");
  Placement placement = streams.size() == 1 ? Placement::kReplicated : options.placement;
  if (placement == Placement::kAuto) {
    placement = size_ < streams.size() * kMinShardedPerDevice ? Placement::kReplicated : Placement::kSharded;
  }
  replicated_ = placement == Placement::kReplicated;
  runs_ = options.runs.empty() ? runs_for(placement, streams, size_)
                               : std::vector(options.runs.begin(), options.runs.end());
  if (size_ == 0) return;
  CudaStreams members(streams.begin(), streams.end());
  shards_ = replicated_ ? replicate(members, size_) : deal(members, runs_, size_);

  std::map<Device*, size_t> held;
  size_t most = 0;
  for (size_t i = 0; i < shards_.size(); ++i) most = std::max(most, held[&members[i]->device()] += shards_[i].count);
  const size_t longest = std::ranges::max(shards_, {}, &Shard::count).count;
  rows_ = choose_table_rows(scalar_bits(group), longest, std::max<size_t>(options.table_bytes / (most * bytes), 1));

  const auto needs = [&] {
    MemoryNeeds all;
    for (const auto& [device, count] : held) all.push_back({device, rows_ * count * bytes});
    return all;
  };
  shards_ = Workspace(members).reserve(needs, [&] {
    std::vector<Shard> allocated = shards_;
    for (size_t i = 0; i < allocated.size(); ++i)
      allocated[i].table = Span::allocate_kept(*members[i], rows_ * allocated[i].count * bytes);
    return allocated;
  });
  enqueue_each(shards_.size(), records.size(), [&](size_t i) {
    const Shard& shard = shards_[i];
    const auto row = [&](size_t index) { return shard.table.slice(index * shard.count * bytes, shard.count * bytes); };
    if (stride == bytes && !options.selection) {
      copy_stripes(*members[i], row(0), {&records, 1}, bytes, shard.stripes, 0, 0);
    } else {
      upload_records(*members[i], row(0), records, options, shard.stripes, bytes);
    }
    for (uint32_t index = 1; index < rows_; ++index) {
      table_for<MsmTable>(group).double_points(*members[i], row(index), row(index - 1),
                                               ceil_div(scalar_bits(group), rows_));
    }
  });
}

void Bases::validate() const {
  if (const auto [index, fault] = first_fault(); fault != PointFault::kNone) fail_point(index, "bases", fault);
}

std::pair<size_t, PointFault> Bases::first_fault() const {
  const TraceRange trace("zks::validate");
  const std::span<const Shard> checked =
      shards().first(replicated_ ? std::min<size_t>(shards_.size(), 1) : shards_.size());
  CudaStreams homes;
  for (const Shard& shard : checked) homes.push_back(shard.table.allocation()->home().shared_from_this());
  Workspace workspace(homes);
  const std::vector<FaultSearch> searches = workspace.reserve(sizeof(uint64_t), [&] {
    std::vector<FaultSearch> started;
    started.reserve(checked.size());
    for (size_t i = 0; i < checked.size(); ++i)
      started.emplace_back(*homes[i], group_, checked[i].table.slice(0, checked[i].count * point_bytes(group_)));
    return started;
  });
  std::pair first{SIZE_MAX, PointFault::kNone};
  for (size_t i = 0; i < checked.size(); ++i) {
    const auto [local, fault] = searches[i].result();
    if (fault != PointFault::kNone) first = std::min(first, {checked[i].stripes.global(local), fault});
  }
  return first;
}

}  // namespace zks
