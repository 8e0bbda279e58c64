#pragma once

#include <vector>

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// The value that each node is to give. A threshold whose readers all take the same loose value
/// gives that, unless it would stretch the form of one of them past the number format.
[[nodiscard]] std::vector<Use> choose_values(const Cover& cover, const Settings& settings);

}  // namespace relucc::mapping
