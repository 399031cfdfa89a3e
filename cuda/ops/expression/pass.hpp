// Runs a program over rows that are divided among streams.
#pragma once

#include "ops/expression/program.hpp"
#include "ops/expression/windows.hpp"
#include "ops/ntt/domain.hpp"

namespace zks::expression {

// All of it is checked already.
struct Pass {
  const Program* program;
  // One for each view from kChallengesView on. The last `written` are the outputs, and lie with the workers.
  std::vector<Reading> readings;
  size_t written = 0;
  // In the base field, if the program reads the point.
  std::optional<Domain> domain;
  Order order = Order::kNatural;
  // Gets the program's sums over all rows, in any memory. Empty if it has none.
  Span sums;
};

// There is at least one worker.
void run_pass(const Pass& pass, std::span<const Worker> workers);

}  // namespace zks::expression
