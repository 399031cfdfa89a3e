#include "support/known_setup.hpp"

namespace zks::test {
namespace {

constexpr size_t kScalar = sizeof(U256);

Data at(const Data& elements, size_t index) { return part(elements, index * kScalar, kScalar); }

// A Montgomery product with the stored integer 1 leaves the plain integer.
Data plain(GroupId group, const Data& elements) {
  const FieldId field = entry_of(group).scalars;
  return reference_map(field, OracleOp::OracleMul, elements,
                       joined(std::vector(elements.size() / kScalar, bytes_of(field, Element{{1}}))));
}

}  // namespace

Data times_generator(GroupId group, const Data& logs) { return reference_multiples(group, plain(group, logs)); }

Data big_endian(GroupId group, const Data& elements) {
  Data bytes = plain(group, elements);
  for (size_t i = 0; i < bytes.size(); i += kScalar) std::reverse(bytes.data() + i, bytes.data() + i + kScalar);
  return bytes;
}

KnownSetup::KnownSetup(GroupId group, size_t length)
    : group_(group),
      field_(entry_of(group).scalars),
      length_(length),
      secret_(random_elements(field_, 0x7a0, 1)),
      one_(quotient(secret_, secret_)) {}

// The polynomial of root w is the product of (x - v) / (w - v) over the other roots v.
Data KnownSetup::lagrange_points() const {
  const Data all = roots(length_);
  std::vector<Data> logs(length_, one_);
  for (size_t i = 0; i < length_; ++i) {
    for (size_t j = 0; j < length_; ++j) {
      if (j != i)
        logs[i] = product(logs[i], quotient(difference(secret_, at(all, j)), difference(at(all, i), at(all, j))));
    }
  }
  return times_generator(group_, joined(logs));
}

Data KnownSetup::value_at(const Data& polynomial, const Data& point) const {
  Data value(kScalar);
  for (size_t i = polynomial.size() / kScalar; i-- > 0;)
    value = reference_map(field_, OracleOp::OracleAdd, product(value, point), at(polynomial, i));
  return value;
}

Data KnownSetup::proof(const Data& polynomial, const Data& point) const {
  return times_generator(group_, quotient(difference(value_at(polynomial, secret_), value_at(polynomial, point)),
                                          difference(secret_, point)));
}

// Modulo x^l - c, each row of l coefficients counts c times the one before.
Data KnownSetup::cell_proofs(const Data& polynomial, size_t cell_length) const {
  const size_t rows = length_ / cell_length;
  std::vector<Data> row_values;
  for (size_t i = 0; i < rows; ++i)
    row_values.push_back(value_at(part(polynomial, i * cell_length * kScalar, cell_length * kScalar), secret_));
  const Data whole = value_at(polynomial, secret_);
  const Data secret_power = product(secret_, at(powers_of(secret_), cell_length - 1));
  const Data constants = bit_reversed(roots(2 * rows), kScalar);
  std::vector<Data> logs;
  for (size_t cell = 0; cell < 2 * rows; ++cell) {
    const Data c = at(constants, cell);
    logs.push_back(quotient(difference(whole, value_at(joined(row_values), c)), difference(secret_power, c)));
  }
  return times_generator(group_, joined(logs));
}

Data KnownSetup::roots(size_t order) const {
  return order == 1 ? one_ : values_of(joined({Data(kScalar), one_, Data((order - 2) * kScalar)}));
}

Data KnownSetup::values_of(const Data& polynomial) const {
  return reference_ntt(field_, polynomial, element_at(field_, one_, 0));
}

Data KnownSetup::powers_of(const Data& base) const {
  std::vector<Data> powers{one_};
  while (powers.size() < length_) powers.push_back(product(powers.back(), base));
  return joined(powers);
}

Data KnownSetup::quotient(const Data& a, const Data& b) const {
  return product(a, reference_map(field_, OracleOp::OracleInvert, b, b));
}

}  // namespace zks::test
