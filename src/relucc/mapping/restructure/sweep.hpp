#pragma once

#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

/// The same logic, with gates merged into earlier ones that compute the same function or its
/// complement. Simulation proposes the pairs, and a SAT solver proves each from the gates just
/// behind it, within a budget that is linear in the graph's size.
[[nodiscard]] Logic merge_equal_signals(const Logic& logic);

}  // namespace relucc::mapping
