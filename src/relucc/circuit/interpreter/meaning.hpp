#pragma once

#include <span>

#include "relucc/circuit/gate.hpp"

namespace relucc {

/// An operand: its type and its columns.
struct Operand {
  Type type;
  std::span<const double> columns;
};

/// Writes the value of a gate for one sample. For all gates but inputs, those of subcircuits, and
/// those that work bit by bit or only move bits, which the Simulator does 64 samples at a time.
void evaluate_gate(const Gate& gate, std::span<const Operand> operands, std::span<double> result);

}  // namespace relucc
