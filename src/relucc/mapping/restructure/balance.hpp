#pragma once

#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

/// Regroups each tall tree of ANDs, or of XORs, so that its latest inputs are nearest the top.
[[nodiscard]] Logic balance_trees(const Logic& logic);

}  // namespace relucc::mapping
