#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// Surgery at one gate: the paper's Definition 2.
struct Replacement {
  Wire gate{};
  /// It has one output, or for a call as many as the old subcircuit has.
  Circuit::Subcircuit body;
  /// The rewiring: for each input of the body, the place of the gate's operand that feeds it.
  /// Left out, the operands feed the inputs one to one, in order.
  std::optional<std::vector<std::size_t>> operands = {};
};

/// The circuit with each of those gates replaced by a call of its body: the paper's Definition 3.
/// Ports, names and the types of all wires stay. The function changes if a body's differs.
///
/// Throws InputError unless each body is compatible: its inputs must hold every value of the
/// operands that feed them, and the gate's type every value that it then gives. A word counts as
/// its unsigned value, and `convert` gates are added where types differ. Where the type of an
/// output does not settle it, the body is run on all operands, of which there may be 2^20.
[[nodiscard]] Circuit replace_gates(const Circuit& circuit,
                                    std::span<const Replacement> replacements);

}  // namespace relucc
