#pragma once

#include <cstddef>
#include <optional>

#include "relucc/circuit/circuit.hpp"
#include "relucc/readers/verilog/design.hpp"

namespace relucc::verilog {

/// The circuit of a flat design, unrolled for `steps` if given.
[[nodiscard]] Circuit unroll(const Design& design, const std::optional<std::size_t>& steps);

}  // namespace relucc::verilog
