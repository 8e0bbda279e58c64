#pragma once

#include <span>

#include "relucc/circuit/circuit.hpp"
#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

using Bits = std::span<const Literal>;

/// Past this fan-in a gate is best as it stands, and a tree of it would only hide that.
inline constexpr std::size_t widest_tree = 32;

/// Adds a gate on bits to the graph, and writes its result. Returns false, having added nothing,
/// for one that is better left to its gadget.
bool translate(const Gate& gate, std::span<const Bits> operands, Graph& graph,
               std::span<Literal> result, std::size_t most_operands = widest_tree);

}  // namespace relucc::mapping
