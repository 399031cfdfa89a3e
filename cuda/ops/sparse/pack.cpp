#include "ops/sparse/pack.hpp"

#include <memory_resource>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "distribute/partition.hpp"
#include "driver/threads.hpp"
#include "ops/numbers/field_table.hpp"
#include "runtime/transfer/transfer.hpp"

namespace zks {
namespace {

// A warp takes as long as its longest row.
constexpr uint32_t kMaxRowTerms = 32;
// The terms of a run share their coefficients, and one thread numbers them. A longer run's table would leave the cache.
constexpr size_t kRunTerms = 1 << 16;
// With room to number as many coefficients after the special ones.
constexpr size_t kMaxTerms = UINT32_MAX - PackedTerm::kFirstListed;

class Records {
 public:
  Records(const SparseShape& shape, const Terms& terms)
      : terms_(terms),
        field_(shape.field),
        row_offset_(terms.matrix ? sizeof(uint32_t) : 0),
        element_bytes_(element_bytes(shape.field)),
        stride_(row_offset_ + 2 * sizeof(uint32_t) + element_bytes_),
        size_(count_elements(terms.records, stride_, "terms")) {
    if (size_ > kMaxTerms) fail(Status::kUnsupported, "terms has length ", size_, ", and the most is ", kMaxTerms);
    await_host_access(terms.records, Mode::kRead);
  }

  size_t size() const { return size_; }
  FieldId field() const { return field_; }
  CoefficientForm form() const { return terms_.form; }
  bool counts(size_t i) const { return !terms_.matrix || load<uint32_t>(record(i)) == terms_.matrix; }
  uint32_t row(size_t i) const { return load<uint32_t>(record(i) + row_offset_); }
  uint32_t column(size_t i) const { return load<uint32_t>(record(i) + row_offset_ + sizeof(uint32_t)); }

  std::string_view coefficient(size_t i) const {
    return {reinterpret_cast<const char*>(record(i + 1)) - element_bytes_, element_bytes_};
  }

 private:
  const std::byte* record(size_t i) const { return terms_.records.address() + i * stride_; }

  const Terms& terms_;
  FieldId field_;
  size_t row_offset_;
  size_t element_bytes_;
  size_t stride_;
  size_t size_;
};

// Numbers the distinct coefficients of a run, which it keeps in the caller's form until the end.
class CoefficientList {
 public:
  CoefficientList(FieldId field, CoefficientForm form, size_t terms)
      : field_(table_for<FieldTable>(field)),
        bytes_(element_bytes(field)),
        form_(form),
        one_(in_callers_form(field_.from_u64(1))),
        minus_one_(in_callers_form(field_.difference({}, field_.from_u64(1)))),
        numbers_(terms, &arena_) {
    listed_.reserve(terms * bytes_);
  }

  uint32_t number_of(std::string_view coefficient, size_t term) {
    Element given;
    std::memcpy(given.limbs, coefficient.data(), bytes_);
    if (given == one_) return PackedTerm::kOne;
    if (given == minus_one_) return PackedTerm::kMinusOne;
    const auto next = static_cast<uint32_t>(PackedTerm::kFirstListed + listed_.size() / bytes_);
    const auto [entry, is_new] = numbers_.try_emplace(coefficient, next);
    if (is_new) append(given, term);
    return entry->second;
  }

  std::vector<std::byte> in_stored_form() && {
    if (form_ == CoefficientForm::kPlain) field_.decode(ByteOrder::kLittle, listed_, listed_);
    if (form_ == CoefficientForm::kMontgomeryTwice) field_.encode(ByteOrder::kLittle, listed_, listed_);
    return std::move(listed_);
  }

 private:
  Element in_callers_form(Element stored) const {
    const MutableBytes bytes = std::as_writable_bytes(std::span(stored.limbs)).first(bytes_);
    if (form_ == CoefficientForm::kPlain) field_.encode(ByteOrder::kLittle, bytes, bytes);
    if (form_ == CoefficientForm::kMontgomeryTwice) field_.decode(ByteOrder::kLittle, bytes, bytes);
    return stored;
  }

  void append(Element coefficient, size_t term) {
    try {
      coefficient = field_.checked(coefficient, "its coefficient");
    } catch (const Error& error) {
      throw ErrorAt(Status::kInvalidElement, term, "term " + std::to_string(term) + ": " + error.what());
    }
    const auto bytes = std::as_bytes(std::span(coefficient.limbs)).first(bytes_);
    listed_.insert(listed_.end(), bytes.begin(), bytes.end());
  }

  const FieldTable& field_;
  size_t bytes_;
  CoefficientForm form_;
  Element one_;
  Element minus_one_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::string_view, uint32_t> numbers_;
  std::vector<std::byte> listed_;
};

// The numbers of the records, sorted by their place in the product.
struct SortedRecords {
  std::vector<uint32_t> starts;
  std::vector<uint32_t> numbers;
};

SortedRecords sort_by_row(const SparseShape& shape, const Records& records) {
  const bool is_reversed = shape.order == Order::kBitReversed;
  const uint32_t log_rows = is_reversed ? checked_log2(shape.rows, "the number of rows") : 0;
  const auto place_of = [&](size_t i) { return is_reversed ? reverse_bits(records.row(i), log_rows) : records.row(i); };
  std::vector<uint32_t> starts(shape.rows + 1);
  for (size_t i = 0; i < records.size(); ++i) {
    if (!records.counts(i)) continue;
    if (records.row(i) >= shape.rows || records.column(i) >= shape.columns) {
      fail(Status::kInvalidArgument, "term ", i, " is in row ", records.row(i), " and column ", records.column(i),
           ", but the matrix has ", shape.rows, " rows and ", shape.columns, " columns");
    }
    ++starts[place_of(i)];
  }
  // Each row is filled from its end, which leaves its entry at its start.
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  std::vector<uint32_t> numbers(starts.back());
  for (size_t i = records.size(); i-- > 0;) {
    if (records.counts(i)) numbers[--starts[place_of(i)]] = static_cast<uint32_t>(i);
  }
  return {std::move(starts), std::move(numbers)};
}

void end_row(PackedRows& rows) { rows.starts.push_back(static_cast<uint32_t>(rows.terms.size())); }

bool has_long_row(const PackedRows& rows) {
  const auto are_far_apart = [](uint32_t start, uint32_t end) { return end - start > kMaxRowTerms; };
  return std::ranges::adjacent_find(rows.starts, are_far_apart) != rows.starts.end();
}

// Returns the pieces, whose sums will be the partial sums from `first_sum` on.
PackedRows cut_long_rows(PackedRows& rows, size_t first_sum) {
  PackedRows pieces;
  PackedRows shorter;
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto terms = std::span(rows.terms).subspan(rows.starts[row], rows.starts[row + 1] - rows.starts[row]);
    if (terms.size() <= kMaxRowTerms) {
      shorter.terms.insert(shorter.terms.end(), terms.begin(), terms.end());
    } else {
      for (size_t done = 0; done < terms.size(); done += kMaxRowTerms) {
        const auto piece = terms.subspan(done, std::min<size_t>(kMaxRowTerms, terms.size() - done));
        shorter.terms.push_back({static_cast<uint32_t>(first_sum + pieces.size()), PackedTerm::kPartialSum});
        pieces.terms.insert(pieces.terms.end(), piece.begin(), piece.end());
        end_row(pieces);
      }
    }
    end_row(shorter);
  }
  rows = std::move(shorter);
  return pieces;
}

// Fills a term for each of those records, and returns the coefficients that they name.
std::vector<std::vector<std::byte>> pack_records(std::span<PackedTerm> terms, const Records& records,
                                                 std::span<const uint32_t> numbers) {
  const size_t runs = ceil_div(terms.size(), kRunTerms);
  const auto terms_of = [&](size_t run) {
    return terms.subspan(run * kRunTerms, std::min(kRunTerms, terms.size() - run * kRunTerms));
  };
  std::vector<std::vector<std::byte>> lists(runs);
  parallel_for(runs, host_threads(), [&](size_t run) {
    CoefficientList list(records.field(), records.form(), terms_of(run).size());
    for (size_t i = run * kRunTerms; PackedTerm& term : terms_of(run)) {
      const size_t record = numbers[i++];
      term = {records.column(record), list.number_of(records.coefficient(record), record)};
    }
    lists[run] = std::move(list).in_stored_form();
  });

  std::vector<size_t> offsets{0};
  for (const auto& list : lists) offsets.push_back(offsets.back() + list.size());
  parallel_for(runs, host_threads(), [&](size_t run) {
    const auto earlier = static_cast<uint32_t>(offsets[run] / element_bytes(records.field()));
    for (PackedTerm& term : terms_of(run))
      term.coefficient += term.coefficient >= PackedTerm::kFirstListed ? earlier : 0;
  });
  return lists;
}

PackedShard pack_shard(const Records& records, const SortedRecords& sorted, Interval places) {
  const auto starts = std::span(sorted.starts).subspan(places.begin, places.size + 1);
  PackedRows rows{std::vector<uint32_t>(starts.size()), std::vector<PackedTerm>(starts.back() - starts[0])};
  std::ranges::transform(starts, rows.starts.begin(), [&](uint32_t start) { return start - starts[0]; });
  PackedShard shard{.coefficients = pack_records(rows.terms, records, std::span(sorted.numbers).subspan(starts[0]))};
  for (size_t sums = 0; has_long_row(rows); sums += shard.stages.back().size())
    shard.stages.push_back(cut_long_rows(rows, sums));
  shard.stages.push_back(std::move(rows));
  return shard;
}

}  // namespace

std::vector<PackedShard> pack_terms(const SparseShape& shape, const Terms& terms, size_t shards) {
  if (std::max(shape.rows, shape.columns) > pow2(32)) {
    fail(Status::kUnsupported, "a sparse matrix of ", shape.rows, " rows and ", shape.columns,
         " columns has more than 2^32 of one");
  }
  const Records records(shape, terms);
  const SortedRecords sorted = sort_by_row(shape, records);
  std::vector<PackedShard> packed;
  packed.reserve(shards);
  for (size_t i = 0; i < shards; ++i) packed.push_back(pack_shard(records, sorted, even_shard(shape.rows, shards, i)));
  return packed;
}

}  // namespace zks
