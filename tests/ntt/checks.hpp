// Compares transforms with the oracle.
#pragma once

#include "ops/ntt/ntt.hpp"
#include "ops/ntt/sharded.hpp"
#include "support/rig.hpp"

namespace zks::test {

inline constexpr Order kOrders[] = {Order::kNatural, Order::kBitReversed};
inline constexpr uint8_t kGap = 0x11;

inline Domain coset(FieldId field, uint32_t log_size) {
  Domain domain = Domain::standard(field, log_size);
  domain.shift = element_at(field, random_elements(field, 9, 1), 0);
  return domain;
}

// Columns in natural order, as they lie in memory in that order and layout.
inline Data laid_out(FieldId field, std::vector<Data> columns, Order order, Major major, size_t stride) {
  const size_t bytes = element_bytes(field);
  const size_t rows = columns[0].size() / bytes;
  stride = std::max(stride, rows);
  Data data(columns.size() * stride * bytes, kGap);
  for (size_t column = 0; column < columns.size(); ++column) {
    if (order == Order::kBitReversed) columns[column] = bit_reversed(columns[column], bytes);
    const bool by_rows = major == Major::kRow;
    copy_rect(&data[column * (by_rows ? 1 : stride) * bytes], columns[column].data(),
              {bytes, rows, by_rows ? columns.size() * bytes : bytes});
  }
  return data;
}

// Random polynomials of 2^-log_blowup times the domain's size, and their values from the oracle.
struct Polynomials {
  std::vector<Data> coefficients;
  std::vector<Data> on_subgroup;
  std::vector<Data> on_domain;

  Polynomials(const Domain& domain, size_t columns, uint32_t log_blowup = 0) {
    for (size_t column = 0; column < columns; ++column) {
      Data padded = coefficients.emplace_back(random_elements(domain.field, column, domain.size() >> log_blowup));
      on_subgroup.push_back(reference_ntt(domain.field, padded, domain.without_shift().shift));
      padded.resize(padded.size() << log_blowup);
      on_domain.push_back(reference_ntt(domain.field, padded, domain.shift));
    }
  }
};

enum class Where : uint8_t { kDevice, kHost };

// Both directions and all four orders, out of place and, where the strides allow it, in place.
inline void check_transforms(StreamSet set, const Domain& domain, BatchLayout layout, Where where) {
  const Polynomials polynomials(domain, layout.columns);
  for (const Order input_order : kOrders) {
    for (const Order output_order : kOrders) {
      for (const Direction direction : {Direction::kForward, Direction::kInverse}) {
        SCOPED_TRACE(testing::Message() << "field " << static_cast<int>(domain.field) << ", 2^" << domain.log_size
                                        << " x " << layout.columns << ", orders " << static_cast<int>(input_order)
                                        << static_cast<int>(output_order) << ", direction "
                                        << static_cast<int>(direction));
        const bool forward = direction == Direction::kForward;
        const Data input = laid_out(domain.field, forward ? polynomials.coefficients : polynomials.on_domain,
                                    input_order, layout.major, layout.input_stride);
        const Data expected = laid_out(domain.field, forward ? polynomials.on_domain : polynomials.coefficients,
                                       output_order, layout.major, layout.output_stride);
        Data in_data = input;
        Data out_data(expected.size(), kGap);
        const Span in = where == Where::kHost ? host(in_data) : upload(*set.back(), in_data);
        const Span out = where == Where::kHost ? host(out_data) : upload(*set.back(), out_data);
        const auto contents = [&](const Span& span, const Data& data) {
          return where == Where::kHost ? data : download(span);
        };
        const NttPlan plan{domain, {input_order, output_order}, layout};
        transform(set, plan, direction, out, in);
        ASSERT_TRUE(same(contents(out, out_data), expected));
        ASSERT_TRUE(same(contents(in, in_data), input));
        if (layout.input_stride != layout.output_stride) continue;
        transform(set, plan, direction, in, in);
        ASSERT_TRUE(same(contents(in, in_data), expected));
      }
    }
  }
}

// In all four orders on the device, and in two of them from the host.
inline void check_extensions(StreamSet set, const Domain& domain, uint32_t log_blowup, BatchLayout layout) {
  const Polynomials polynomials(domain, layout.columns, log_blowup);
  SCOPED_TRACE(testing::Message() << "2^" << domain.log_size << " x " << layout.columns << ", blowup 2^" << log_blowup);
  for (const Order input_order : kOrders) {
    for (const Order output_order : kOrders) {
      const Data input = laid_out(domain.field, polynomials.on_subgroup, input_order, layout.major, 0);
      const Data expected =
          laid_out(domain.field, polynomials.on_domain, output_order, layout.major, layout.output_stride);
      const Data on_host(expected.size(), kGap);
      const Span on_device = upload(*set[0], on_host);
      const NttPlan plan{domain, {input_order, output_order}, layout};
      extend(set, plan, log_blowup, on_device, upload(*set[0], input));
      ASSERT_TRUE(same(download(on_device), expected));
      if (input_order == output_order) continue;
      extend(set, plan, log_blowup, host(on_host), host(input));
      ASSERT_TRUE(same(on_host, expected));
    }
  }
}

// There and back in every distribution and order, with the exchange after the stages and beside them.
inline void check_sharded_transforms(StreamSet set, const Domain& domain) {
  const size_t bytes = element_bytes(domain.field);
  const Polynomials polynomials(domain, 1);
  const std::vector<Span> shards = even_shards(set, domain.size(), bytes);
  const Data result(domain.size() * bytes);
  for (const Distribution distribution : {Distribution::kConsecutive, Distribution::kCyclic}) {
    for (const Order order : kOrders) {
      for (const bool overlaps : {false, true}) {
        SCOPED_TRACE(testing::Message() << entry_of(domain.field).name << ", 2^" << domain.log_size << " on "
                                        << set.size() << (overlaps ? ", overlapped" : ""));
        scatter(host(polynomials.coefficients[0]), {bytes, distribution}, shards);
        transform_sharded({domain, Direction::kForward, distribution, order, set.size(), overlaps}, shards);
        gather(shards, {}, host(result));
        ASSERT_TRUE(same(result, laid_out(domain.field, polynomials.on_domain, order, Major::kColumn, 0)));
        transform_sharded({domain, Direction::kInverse, distribution, order, set.size(), overlaps}, shards);
        gather(shards, {bytes, distribution}, host(result));
        ASSERT_TRUE(same(result, polynomials.coefficients[0]));
      }
    }
  }
}

}  // namespace zks::test
