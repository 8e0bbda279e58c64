#pragma once

#include <cstdint>

#include "relucc/circuit/gate.hpp"

/// The last column of the gate table. The interpreter and the prover take no meaning from it.
namespace relucc::property {

enum Flag : std::uint16_t {
  declares_type = 1U << 0U,
  names_subcircuit = 1U << 1U,
  /// It applies a Boolean function to each column of its operands.
  bitwise = 1U << 2U,
  moves_bits = 1U << 3U,

  // On single bits it is an AND or a parity, perhaps of negations, and perhaps negated.
  conjunction = 1U << 4U,
  odd = 1U << 5U,
  negates_operands = 1U << 6U,
  negates = 1U << 7U,
  disjunction = conjunction | negates_operands | negates,

  // It tests whether x lies in an interval with these ends, or with `negates` outside it.
  low_end = 1U << 8U,
  high_end = 1U << 9U,
  both_ends = low_end | high_end,
  open_low = 1U << 10U,
  open_high = 1U << 11U,
  /// The ends are parameters, not a second operand.
  fixed_ends = 1U << 12U,
  twos_complement = 1U << 13U,
};

/// Whether the gate has all of them.
[[nodiscard]] inline bool has(GateKind kind, Flag flags) {
  return (definition(kind).properties & flags) == flags;
}

}  // namespace relucc::property
