#pragma once

#include "relucc/mapping/cover/cover.hpp"
#include "relucc/mapping/logic.hpp"
#include "relucc/mapping/settings.hpp"

namespace relucc::mapping {

/// Restructures the logic, and gives the best cover of it that the settings allow time to find.
[[nodiscard]] Cover optimize(Logic& logic, const Settings& settings);

}  // namespace relucc::mapping
