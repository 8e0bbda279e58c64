#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "relucc/core/type.hpp"
#include "relucc/runtime/logic/gates.hpp"
#include "relucc/runtime/schedule.hpp"

namespace relucc::planes {

/// The logic that a network from bits to bits computes, wherever its claims are true. Nothing
/// unless it has_small_whole_numbers, or if it would take much more than `most_gates`.
[[nodiscard]] std::optional<Logic> lower(const Weights& weights, std::span<const Range> claims,
                                         std::size_t most_gates);

}  // namespace relucc::planes
