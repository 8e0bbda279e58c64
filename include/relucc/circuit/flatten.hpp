#pragma once

#include <span>
#include <string>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/values.hpp"

namespace relucc {

/// The same function with no subcircuits. A call's gates are copied into a scope of their own. A
/// quantifier becomes one copy for each value, under a min (forall) or a max (exists) of bits.
/// The size is worked out first, and refused past limits::gates.
[[nodiscard]] Circuit flatten(Circuit circuit);

/// Turns the input ports named in "name=value" texts into constants.
[[nodiscard]] Circuit fix_inputs(const Circuit& circuit, std::span<const std::string> assignments);
template <typename = void>
[[nodiscard]] Circuit fix_inputs(const Circuit& circuit, const NamedValues& values) {
  return fix_inputs(circuit, to_assignments(values));
}

/// The flattened circuit with a name for every wire, so that any can be patched. One that had none
/// takes that of its output port, or else "w" and its gate's number.
[[nodiscard]] Circuit name_wires(Circuit circuit);

}  // namespace relucc
