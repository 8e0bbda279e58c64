#pragma once

#include <cstdint>

#include "relucc/passes/editable.hpp"

namespace relucc {

/// Arcs that a schedule may look at: two or three seconds' worth.
inline constexpr std::uint64_t schedule_work = 200'000'000;

/// Moves the neurons of an unedited network to the layers at which the fewest copies are needed to
/// carry each value to its last reader. Depth is unchanged. Returns whether the result is the
/// optimum; if `work` runs out first it is still valid, and no worse than at the start.
bool schedule(EditableNetwork& network, std::uint64_t work = schedule_work);

}  // namespace relucc
