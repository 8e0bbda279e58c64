#pragma once

#include "relucc/circuit/circuit.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/network/network.hpp"

namespace relucc::mapping {

/// The network of a flat circuit, with its logic gates covered by cells. Gates on words and
/// numbers, and tables, get their gadgets. Wires that end up inside a cell have no label; the
/// others, and all that equal them or their complements, do. Throws FormatError.
[[nodiscard]] Network map_gates(const Circuit& circuit, const LowerOptions& options);

}  // namespace relucc::mapping
