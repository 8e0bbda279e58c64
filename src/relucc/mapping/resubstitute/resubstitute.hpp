#pragma once

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// Tries to compute each node in use from other signals near it, whatever the graph's structure:
/// with no neuron if it lies in their span, or else with a few. Deadlines are kept.
void resubstitute(Cover& cover, const Settings& settings);

}  // namespace relucc::mapping
