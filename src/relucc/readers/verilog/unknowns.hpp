#pragma once

#include <span>

#include "relucc/circuit/circuit.hpp"
#include "relucc/readers/verilog/logic.hpp"

namespace relucc::verilog {

/// Throws InputError, naming the output and the origin, if on some input an unknown bit reaches an
/// output under three-valued simulation. `circuit` holds only the gates that Logic makes.
void require_known_outputs(const Circuit& circuit, std::span<const Unknown> unknowns,
                           bool has_state);

}  // namespace relucc::verilog
