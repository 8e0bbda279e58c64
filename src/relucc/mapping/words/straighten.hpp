#pragma once

#include <optional>

#include "relucc/mapping/logic.hpp"

// Synthesis builds carries and comparisons in many ways. Around a choice between words, these turn
// them into chains of majorities. Simulation proposes each change and a SAT solver confirms it,
// both on just the gates behind the choice. They give nothing if nothing changes.

namespace relucc::mapping::words {

/// Where the digits of a sum are chosen, makes each carry the majority of the place below.
[[nodiscard]] std::optional<Logic> straighten_carries(const Logic& logic);

/// Where a select compares the words that it chooses between, or those whose sum it chooses, makes
/// it read them through one chain of carries.
[[nodiscard]] std::optional<Logic> straighten_selects(const Logic& logic);

}  // namespace relucc::mapping::words
