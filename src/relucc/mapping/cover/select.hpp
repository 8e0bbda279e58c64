#pragma once

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/logic.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// Covers a graph with cells that follow its structure. Each pass keeps a few cuts for each node,
/// and picks a cell: first by layers if they come first, then by area flow, then by exact area
/// (Mishchenko, Cho, Chatterjee and Brayton, "Combinational and sequential mapping with priority
/// cuts").
[[nodiscard]] Cover select_cells(const Logic& logic, const Settings& settings);

}  // namespace relucc::mapping
