#pragma once

#include <span>
#include <string>
#include <vector>

#include "relucc/core/port.hpp"

namespace relucc {

/// For each port, the columns that the "name=value" texts give it, or none.
[[nodiscard]] std::vector<std::vector<double>> parse_some_assignments(
    std::span<const Port> ports, std::span<const std::string> assignments);

/// "the inputs are a : bits<8>, b : bit", cut short if there are many.
[[nodiscard]] std::string list_inputs(std::span<const Port> ports);

}  // namespace relucc
