#pragma once

#include "relucc/circuit/circuit.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/network/assemble.hpp"
#include "relucc/network/draft.hpp"

namespace relucc {

/// A draft of a flat circuit, with its Boolean logic covered by few neurons, or by few layers if
/// `options.shallow`. Gates on words and numbers get their gadgets. Wires that end up inside a cell
/// have no label; the others, and all that equal them or their complements, do.
[[nodiscard]] Draft map_circuit(const Circuit& circuit, const LowerOptions& options);

/// How to assemble such a draft.
[[nodiscard]] AssembleOptions mapped_assembly(const LowerOptions& options);

/// Whether any gate but an input gives bits.
[[nodiscard]] bool has_logic(const Circuit& circuit);

}  // namespace relucc
