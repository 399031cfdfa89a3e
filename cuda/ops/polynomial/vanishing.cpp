// Division by x^n - c, of values on a coset or of coefficients.
#include <utility>

#include "ops/numbers/field_table.hpp"
#include "ops/polynomial/constants.hpp"
#include "ops/polynomial/coset.hpp"
#include "ops/polynomial/table.hpp"
#include "runtime/memory/workspace.hpp"

namespace zks::poly {
namespace {

// 1 / (x^n - c) at the first points of the domain, until that repeats. They share one inversion.
std::vector<Element> inverse_values(const Domain& domain, uint32_t log_degree, const Element& constant) {
  const FieldTable& numbers = table_for<FieldTable>(domain.field);
  const Domain powers = domain.raised(log_degree);
  std::vector<Element> values;
  std::vector<Element> products_before;
  Element product = numbers.from_u64(1);
  for (Element power = powers.shift; values.size() < powers.size(); power = numbers.product(power, powers.root)) {
    if (power == constant) {
      fail(Status::kInvalidArgument, "x^", pow2(log_degree), " - constant is zero at point ", values.size(),
           " of the domain: give the domain a shift, such as the field's generator");
    }
    values.push_back(numbers.difference(power, constant));
    products_before.push_back(std::exchange(product, numbers.product(product, values.back())));
  }
  Element inverse = numbers.inverse(product);
  for (size_t i = values.size(); i-- > 0;)
    inverse = numbers.product(inverse, std::exchange(values[i], numbers.product(inverse, products_before[i])));
  return values;
}

void divide_values(const VanishingDivision& request, const Operands& operands, const Bands& bands, const Coset& coset) {
  if (!request.remainders.empty())
    fail(Status::kInvalidArgument, "remainders must be empty with a domain: only coefficients have them");
  const uint32_t log_degree = checked_log2(request.degree, "degree");
  Element constant;
  std::memcpy(constant.limbs, request.constant.address(), request.constant.size());
  constant = table_for<FieldTable>(request.field).checked(constant, "constant");
  const std::vector<std::byte> inverses = packed(request.field, inverse_values(coset.domain, log_degree, constant));

  Workspace workspace(operands.streams());
  auto [ready, factors] = workspace.reserve(0, [&] {
    Replicas replicas(on_host(inverses));
    for (const auto& stream : operands.streams()) replicas.on(*stream);
    return std::pair{prepared(bands), std::move(replicas)};
  });
  overwriting_input([&, &ready = ready, &factors = factors] {
    for (const Band& band : ready) {
      for (const Panel& panel : band.panels) {
        Op op(*panel.stream, panel.length());
        table_for<PolynomialTable>(request.field)
            .launch(op, panel.cells(),
                    PeriodicPass{.values = panel.write(op),
                                 .first_row = panel.rows.begin,
                                 .reversed_bits = reversed_bits(coset),
                                 .factors = op.read(factors.on(*panel.stream)),
                                 .log_period = coset.domain.log_size - log_degree});
      }
    }
  });
}

// The shards of a band take turns from the last to the first, and hand on the states of ResiduesPass. The first shard's
// are the remainders.
class Relay {
 public:
  // Takes all the scratch, and writes nothing else.
  Relay(const VanishingDivision& request, Band band, Replicas& constant)
      : request_(request), band_(std::move(band)), column_bytes_(request.degree * element_bytes(request.field)) {
    const bool needs_states = band_.panels.size() > 1 || !request.remainders.empty();
    for (const Panel& panel : band_.panels) {
      constants_.push_back(constant.on(*panel.stream));
      states_.push_back(Span::allocate(*panel.stream, needs_states ? panel.columns * column_bytes_ : 0));
    }
    fill(*band_.panels.back().stream, states_.back(), 0);
  }

  void divide() const {
    for (size_t i = band_.panels.size(); i-- > 0;) {
      const Panel& panel = band_.panels[i];
      if (i + 1 < states_.size()) copy(*panel.stream, states_[i], states_[i + 1]);
      Op op(*panel.stream, panel.length());
      table_for<PolynomialTable>(request_.field)
          .launch(op, std::min(panel.rows.size, request_.degree) * panel.columns,
                  ResiduesPass{.coefficients = panel.write(op),
                               .first_row = panel.rows.begin,
                               .degree = request_.degree,
                               .constant = op.read(constants_[i]),
                               .states = op.write(states_[i])});
    }
  }

  void deliver() const {
    if (request_.remainders.empty()) return;
    copy(*band_.panels[0].stream, request_.remainders.slice(band_.columns.begin * column_bytes_, states_[0].size()),
         states_[0]);
  }

 private:
  const VanishingDivision& request_;
  Band band_;
  size_t column_bytes_;
  std::vector<Span> constants_;
  std::vector<Span> states_;
};

void divide_coefficients(const VanishingDivision& request, const Operands& operands, const Bands& bands) {
  check_empty_or_length(request.field, request.remainders, column_count(bands) * request.degree, "remainders",
                        "as many for each column as the degree");
  Workspace workspace(operands.streams());
  const std::vector<Relay> relays = workspace.reserve(0, [&] {
    Replicas constant(request.constant);
    std::vector<Relay> all;
    for (Band& band : prepared(bands)) all.emplace_back(request, std::move(band), constant);
    return all;
  });
  overwriting_input([&] {
    for (const Relay& relay : relays) relay.divide();
    for (const Relay& relay : relays) relay.deliver();
  });
}

}  // namespace

void divide_columns_by_vanishing(const VanishingDivision& request) {
  const TraceRange trace("zks::divide_columns_by_vanishing");
  table_for<PolynomialTable>(request.field);
  const Operands operands({{"columns", request.columns}, {"remainders", request.remainders}}, {});
  const Bands bands = bands_of(operands, request.columns, element_bytes(request.field), "columns");
  check_same_length(check_constants(request.field, request.constant, "constant"), "constant", 1, "one element");
  if (!request.constant.is_pageable()) fail(Status::kInvalidArgument, "constant must be in ordinary host memory");
  for (const Band& band : bands) {
    if (request.degree != 0 && request.degree <= band.height()) continue;
    fail(Status::kInvalidArgument, "degree is ", request.degree, " but must be from 1 to the ", band.height(),
         " rows of column ", band.columns.begin);
  }
  if (!request.coset) return divide_coefficients(request, operands, bands);
  divide_values(request, operands, bands, checked_coset(*request.coset, request.field, bands));
}

}  // namespace zks::poly
