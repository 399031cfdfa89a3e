// Points with known logarithms, so that the oracle's field arithmetic says what any linear map of them must give.
#pragma once

#include "support/rig.hpp"

namespace zks::test {

// The groups of this build that have the operation.
template <class Table>
std::vector<GroupId> groups_with() {
  return built(group_entries(),
               [](const GroupEntry& entry) { return find_table<Table>(static_cast<uint32_t>(entry.id)) != nullptr; });
}

// Both take elements of the group's scalar field in their stored form.
Data times_generator(GroupId group, const Data& logs);
Data big_endian(GroupId group, const Data& elements);

// A KZG setup whose secret is known. A polynomial is `length` coefficients in their stored form. The results follow the
// definitions, and share no method with the library's.
class KnownSetup {
 public:
  KnownSetup(GroupId group, size_t length);

  Data monomial_points() const { return times_generator(group_, powers_of(secret_)); }
  Data lagrange_points() const;

  Data blob(const Data& polynomial) const { return big_endian(group_, bit_reversed(values_of(polynomial), 32)); }
  Data cells(const Data& polynomial) const { return blob(joined({polynomial, Data(polynomial.size())})); }
  Data commitment(const Data& polynomial) const { return times_generator(group_, value_at(polynomial, secret_)); }
  Data value_at(const Data& polynomial, const Data& point) const;
  Data proof(const Data& polynomial, const Data& point) const;
  Data cell_proofs(const Data& polynomial, size_t cell_length) const;

  // The roots of unity of that order.
  Data roots(size_t order) const;

 private:
  Data values_of(const Data& polynomial) const;
  Data powers_of(const Data& base) const;
  Data product(const Data& a, const Data& b) const { return reference_map(field_, OracleOp::OracleMul, a, b); }
  Data difference(const Data& a, const Data& b) const { return reference_map(field_, OracleOp::OracleSub, a, b); }
  Data quotient(const Data& a, const Data& b) const;

  GroupId group_;
  FieldId field_;
  size_t length_;
  Data secret_;
  Data one_;
};

}  // namespace zks::test
