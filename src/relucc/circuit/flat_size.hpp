#pragma once

#include <optional>
#include <string>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// Why the circuit is too large to flatten, naming the gate that grows most; empty if it is not.
/// Expands nothing.
[[nodiscard]] std::optional<std::string> flattening_obstacle(const Circuit& circuit);

}  // namespace relucc
