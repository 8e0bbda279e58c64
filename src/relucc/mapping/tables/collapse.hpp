#pragma once

#include <optional>
#include <vector>

#include "relucc/circuit/circuit.hpp"

namespace relucc::mapping {

/// The truth table of a netlist, as the parameters of a table gate from all its inputs to all its
/// outputs. Empty if it has other gates than logic and wiring, or more than 16 bits of input.
[[nodiscard]] std::optional<std::vector<double>> tabulate_netlist(const Circuit& circuit);

}  // namespace relucc::mapping
