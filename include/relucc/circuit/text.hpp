#pragma once

#include <string>
#include <string_view>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// The circuit as `.circ` text.
[[nodiscard]] std::string print_circuit(const Circuit& circuit);
/// Reads `.circ` text. Errors name `file` and the line.
[[nodiscard]] Circuit parse_circuit(std::string_view text, std::string_view file = "<text>");

}  // namespace relucc
