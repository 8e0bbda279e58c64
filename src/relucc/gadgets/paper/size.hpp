#pragma once

#include "relucc/circuit/circuit.hpp"

namespace relucc::gadgets::paper {

/// The most neurons in the paper's network for one gate; for a quantifier, with all its copies.
inline constexpr double most_gate_neurons = 4e6;

/// An upper bound on the neurons of the paper's networks in a circuit, which need not be flat.
/// Builds nothing. Throws InputError, naming the gate and what lean would do, past the limit for
/// one gate, or past limits::neurons in all.
double check_size(const Circuit& circuit);

}  // namespace relucc::gadgets::paper
