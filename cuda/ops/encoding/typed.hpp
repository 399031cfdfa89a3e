#pragma once

#include <atomic>
#include <memory>

#include "driver/executor.hpp"
#include "driver/threads.hpp"
#include "ops/encoding/record.hpp"
#include "ops/encoding/table.hpp"

namespace zks {

// A parameter file sets kHasZcashFormat if Zcash's format is the curve's standard, which arkworks then follows too.
template <class G>
concept HasZcashFormat = requires { requires G::kHasZcashFormat; };

template <CurveGroup G>
class TypedEncodingTable final : public EncodingTable {
  using Point = AffineOf<G>;
  using Codec = RecordCodec<G>;

 public:
  GroupShape shape() const override {
    constexpr size_t kModulusBits = G::Base::modulus().bit_length();
    static_assert(!HasZcashFormat<G> || kModulusBits + 3 <= 8 * sizeof(typename G::Base), "no room for the flags");
    return {.name = G::kName,
            .modulus_bits = kModulusBits,
            .degree = Codec::kDegree,
            .has_zcash_format = HasZcashFormat<G>};
  }

  void decode(const RecordFormat& format, PointCheck check, MutableBytes points, ConstBytes records) const override {
    static const Codec codec;
    const auto decode_at = [&](size_t index) { return codec.decode(format, check, &records[index * format.bytes]); };
    const size_t count = records.size() / format.bytes;
    // The output must wait until all are known to be good, and a second pass would take every square root again.
    const auto decoded = std::make_unique_for_overwrite<Point[]>(count);
    uint64_t first_bad = count;
    parallel_ranges(count, decoding_cost(format, check), [&](size_t begin, size_t end) {
      // Points after a bad one no longer matter, but every one before it does.
      for (size_t i = begin; i < end && i < std::atomic_ref(first_bad).load(std::memory_order_relaxed); ++i) {
        const auto [point, fault] = decode_at(i);
        decoded[i] = point;
        if (fault != nullptr) atomic_min(&first_bad, i);
      }
    });
    if (first_bad < count) {
      // Only the index was kept, so that the threads share one word.
      const char* fault = decode_at(first_bad).fault;
      throw ErrorAt(Status::kInvalidPoint, first_bad, "points[" + std::to_string(first_bad) + "] " + fault);
    }
    parallel_ranges(count, 1, [&](size_t begin, size_t end) {
      std::memcpy(&points[begin * sizeof(Point)], &decoded[begin], (end - begin) * sizeof(Point));
    });
  }

  void encode(const RecordFormat& format, MutableBytes records, ConstBytes points) const override {
    parallel_ranges(points.size() / sizeof(Point), kConversionCost, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        Codec::encode(format, &records[i * format.bytes], load<Point>(&points[i * sizeof(Point)]));
      }
    });
  }

 private:
  // Roughly, in field multiplications.
  static constexpr size_t kConversionCost = 4;
  static constexpr size_t kRootCost = 500;
  static constexpr size_t kSubgroupCost = 4000;

  static size_t decoding_cost(const RecordFormat& format, PointCheck check) {
    const bool checks_subgroup = check == PointCheck::kFull && G::kHasCofactor;
    return kConversionCost + (format.is_compressed ? kRootCost : 0) + (checks_subgroup ? kSubgroupCost : 0);
  }
};

}  // namespace zks
