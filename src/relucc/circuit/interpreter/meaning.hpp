#pragma once

#include <cstdint>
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

/// e^x and ln x on fixed<q>, both in steps of 2^-q: the true value, toward zero and saturated.
[[nodiscard]] std::int64_t fixed_exp(std::int64_t x, int q);
[[nodiscard]] std::int64_t fixed_log(std::int64_t x, int q);

}  // namespace relucc
