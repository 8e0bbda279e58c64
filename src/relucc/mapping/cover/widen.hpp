#pragma once

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// Joins each tree of AND cells, or of parity cells, into one that has more pins than a cut may.
/// Deadlines are kept.
void widen_cells(Cover& cover, const Settings& settings);

}  // namespace relucc::mapping
