#pragma once

#include <optional>
#include <span>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {

using Bits = std::span<const Literal>;

/// Adds a gate on bits to the graph, and writes its result. Returns false, having added nothing,
/// for one that is better left to its gadget.
bool translate(const Gate& gate, std::span<const Bits> operands, Graph& graph,
               std::span<Literal> result);

}  // namespace relucc::mapping
