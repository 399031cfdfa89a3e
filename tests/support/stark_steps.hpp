// Everything that the devices do in a STARK proof, in the order of zkstreams-p3's prover, with fixed challenges in
// place of a transcript. The model of several GPUs uses it too, so it needs no GoogleTest.
#pragma once

#include "protocols/stark/quotient.hpp"

namespace zks::test {

struct StarkShape {
  uint32_t log_rows;
  size_t columns;
  // The constraints also read so many of the first columns in the next row.
  size_t next_row_columns = 1;
  // Of degree three, and of eleven nodes each.
  size_t constraints;
  size_t queries;
  uint32_t grinding_bits;
  stark::Spread spread = stark::Spread::kOverAll;
};

class StarkSteps {
 public:
  // For a field of 31 bits. The blowup and FRI's arity are 2.
  StarkSteps(FieldId field, const StarkShape& shape);

  // Returns all that reaches the host, end to end.
  std::vector<uint8_t> run(StreamSet streams, const std::vector<poly::Matrix>& trace) const;

 private:
  StarkShape shape_;
  FieldId extension_;
  stark::Scheme scheme_;
  expression::Expression quotient_;
};

}  // namespace zks::test
