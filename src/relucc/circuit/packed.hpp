#pragma once

#include <string>
#include <string_view>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// A circuit with no subcircuits as compact bytes, for the copy inside a network file.
[[nodiscard]] std::string pack_circuit(const Circuit& circuit);
/// Wires keep their numbers. Throws InputError on bytes that pack_circuit could not have written.
[[nodiscard]] Circuit unpack_circuit(std::string_view bytes);

}  // namespace relucc
