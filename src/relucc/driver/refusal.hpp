#pragma once

#include <cstdint>
#include <functional>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/number_format.hpp"

namespace relucc {

/// Throws the InputError for a circuit that cannot be exact in `format`. It names the gate (or, for
/// no_gate, a port) and the narrowest format for which `attempt` throws no FormatError.
[[noreturn]] void refuse_format(const Circuit& circuit, std::uint32_t gate, NumberFormat format,
                                const std::function<void(NumberFormat)>& attempt);

}  // namespace relucc
