// Scans, openings and sorting: the steps of a prover between its transforms.
//
// Each part of a vector or matrix is worked on by its home stream. Constants and small results may lie in any memory,
// and only a result in ordinary host memory makes a call wait. What a call writes is disjoint from all its other
// operands. zkstreams.h has the contracts.
#pragma once

#include <optional>

#include "distribute/collective.hpp"
#include "ops/ntt/domain.hpp"
#include "ops/polynomial/matrix.hpp"

namespace zks::poly {

enum class ScanOp : uint8_t { kSum, kProduct };
enum class Prefix : uint8_t { kInclusive, kExclusive };

struct ScanRequest {
  FieldId field;
  ScanOp op;
  Prefix prefix;
  Matrices output;
  // Empty to work in place.
  Matrices input;
  // Each is empty, or has an element for each column.
  Span starts;
  Span totals;
};

void scan(const ScanRequest& request);

// The points at which columns have their values. The domain may be of a subfield of the call's.
struct Coset {
  Domain domain;
  Order order;
};

struct Evaluation {
  FieldId field;
  FieldId column_field;
  // For each point, the values of all columns.
  Span values;
  Matrices columns;
  Span points;
  // Without it, the columns are coefficients.
  std::optional<Coset> coset;
};

void evaluate_columns(const Evaluation& request);

enum class Weighting : uint8_t { kEach, kPowers };
enum class Update : uint8_t { kOverwrite, kAdd };

struct Combination {
  FieldId field;
  FieldId column_field;
  Shards output;
  Matrices columns;
  Span weights;
  Weighting weighting = Weighting::kEach;
  Update update = Update::kOverwrite;
};

void combine_columns(const Combination& request);

struct LinearDivision {
  FieldId field;
  FieldId column_field;
  Matrices quotients;
  // Empty, or one for each column.
  Span remainders;
  // Empty to work in place.
  Matrices dividends;
  // One for all, or one for each column.
  Span points;
};

void divide_columns_by_linear(const LinearDivision& request);

// In place, by x^degree - constant.
struct VanishingDivision {
  FieldId field;
  Matrices columns;
  // Empty, or for coefficients `degree` for each column.
  Span remainders;
  size_t degree;
  // In ordinary host memory.
  Span constant;
  // Without it, the columns are coefficients.
  std::optional<Coset> coset;
};

void divide_columns_by_vanishing(const VanishingDivision& request);

struct SortRequest {
  FieldId field;
  Shards output;
  // May be empty.
  Shards multiplicities;
  // Empty to work in place.
  Shards input;
};

void sort_elements(const SortRequest& request);

struct CountRequest {
  FieldId field;
  Shards multiplicities;
  // Empty, or one element.
  Span missing;
  Shards table;
  Matrices values;
};

void count_multiplicities(const CountRequest& request);

}  // namespace zks::poly
