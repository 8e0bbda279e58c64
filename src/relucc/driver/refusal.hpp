#pragma once

#include <cstdint>
#include <functional>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/number_format.hpp"
#include "relucc/driver/compile.hpp"

namespace relucc {

/// Compiles with that dictionary for that format, and throws InputError if it cannot.
using CompileAttempt = std::function<void(Gates, NumberFormat)>;

/// Throws the InputError for a circuit that cannot be exact in `format`. It names the gate (or, for
/// no_gate, a port and its gate) and what `attempt` shows will do: the narrowest format, and
/// instead of the paper's dictionary the lean one.
[[noreturn]] void refuse_format(const Circuit& circuit, std::uint32_t gate, Gates gates,
                                NumberFormat format, const CompileAttempt& attempt);

}  // namespace relucc
