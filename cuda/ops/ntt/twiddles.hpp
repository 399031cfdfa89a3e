// The tables that a device keeps for a domain.
#pragma once

#include "ops/ntt/domain.hpp"
#include "ops/ntt/table.hpp"

namespace zks {

// From the device's cache, or built on the stream. Where the coefficients are on the network's natural side, the shift
// is part of the twiddles and costs nothing; otherwise it becomes row factors.
Twiddles twiddles_for(Stream& stream, const Domain& domain, Direction direction, Network network);

}  // namespace zks
