#pragma once

#include <span>
#include <string>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// The same function with no subcircuits. A call's gates are copied into a scope of their own. A
/// quantifier becomes one copy for each value, under a min (forall) or a max (exists) of bits.
/// The size is worked out first, and refused past limits::gates.
[[nodiscard]] Circuit flatten(Circuit circuit);

/// Turns the input ports named in "name=value" texts into constants.
[[nodiscard]] Circuit fix_inputs(const Circuit& circuit, std::span<const std::string> assignments);

}  // namespace relucc
