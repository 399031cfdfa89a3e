// The launches of the operations on polynomials for one field. Each pass is described beside its kernel.
#pragma once

#include "catalog/tables.hpp"
#include "launch/op.hpp"
#include "ops/polynomial/dot_kernels.hpp"
#include "ops/polynomial/lookup_kernels.hpp"
#include "ops/polynomial/scan_kernels.hpp"
#include "ops/polynomial/vanishing_kernels.hpp"
#include "ops/polynomial/weight_kernels.hpp"

namespace zks {

class PolynomialTable {
 public:
  using Id = FieldId;
  static constexpr const char* kMissing =
      "has no scans, openings or sorting in this build: enable the cargo feature `polynomials` or the CMake option "
      "ZKSTREAMS_POLYNOMIALS";

  virtual void launch(Op& op, const poly::DotPass& pass) const = 0;

  virtual void launch(Op& op, uint64_t threads, const poly::ScanPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::JoinPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::AddRowsPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::PowersPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::ScalesPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::DenominatorsPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::PeriodicPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::ResiduesPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::RunsPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::LookUpPass& pass) const = 0;
  virtual void launch(Op& op, uint64_t threads, const poly::CreditPass& pass) const = 0;

  // sort_keys for the field's size. Only the tables call that, so a build without them can leave it out.
  virtual void sort(Stream& stream, const Span& keys) const = 0;

 protected:
  ~PolynomialTable() = default;
};

}  // namespace zks
