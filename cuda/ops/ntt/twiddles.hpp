// The tables that a device keeps for a domain.
#pragma once

#include <memory>

#include "ops/ntt/domain.hpp"
#include "ops/ntt/table.hpp"

namespace zks {

// From the device's cache, or built on the stream. Where the coefficients are on the network's natural side, the shift
// is part of the twiddles and costs nothing; otherwise it becomes row factors.
std::shared_ptr<const Twiddles> twiddles_for(Stream& stream, const Domain& domain, Direction direction,
                                             Network network);

bool has_row_factors(const Domain& domain, Direction direction, Network network);

// Twiddles for passes on tensor cores that start at this stage. Their tables are as large as a column, so they give way
// where memory is scarce, and then there are none.
std::shared_ptr<const Twiddles> sliced_twiddles_for(Stream& stream, const Domain& domain, Direction direction,
                                                    Network network, uint32_t first_stage);

// What streamed passes over rows of this width need beside those twiddles. Empty if it does not fit.
Span shoup_twiddles_for(Stream& stream, const Domain& domain, Direction direction, const Twiddles& twiddles,
                        size_t width);

}  // namespace zks
