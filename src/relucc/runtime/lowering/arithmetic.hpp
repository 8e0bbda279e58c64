#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "relucc/runtime/lowering/sum.hpp"

// Gates for sums of bits.

namespace relucc::planes {

/// The lowest `count` binary digits of the sum plus `shift`, by long addition.
[[nodiscard]] std::vector<Literal> add_up(Graph& graph, const Sum& sum, Whole shift,
                                          std::size_t count);

/// Whether the sum is at least 1, by a decision diagram that tests the heaviest bits first. Nothing
/// if long addition would be cheaper.
[[nodiscard]] std::optional<Literal> decide_positive(Graph& graph, const Sum& sum);

}  // namespace relucc::planes
