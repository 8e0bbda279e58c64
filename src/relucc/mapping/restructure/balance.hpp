#pragma once

#include <optional>

#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

/// Regroups each tall tree of ANDs, or of XORs, so that its latest inputs are nearest the top.
[[nodiscard]] Logic balance_trees(const Logic& logic);

/// Cuts each long chain of ANDs, or of XORs, whose links have other readers too into blocks, so
/// that its depth is logarithmic. Empty unless such chains are a good part of the logic.
[[nodiscard]] std::optional<Logic> balance_prefixes(const Logic& logic);

}  // namespace relucc::mapping
