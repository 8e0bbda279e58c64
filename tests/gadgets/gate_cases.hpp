#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/driver/compile.hpp"

namespace relucc::testing {

/// A circuit of one gate, with an input for each operand. A table's values are drawn at random.
[[nodiscard]] Circuit lone_gate(std::string_view name, const std::vector<Type>& operands,
                                const std::vector<double>& parameters = {},
                                const std::optional<Type>& type = {});

/// Every gate that takes these operands, each with a few choices of parameters and result.
[[nodiscard]] std::vector<Circuit> gates_on(const std::vector<Type>& operands);

/// The same circuit, but for a constant in place of one input: the value of that rank in its type.
[[nodiscard]] Circuit with_constant(const Circuit& circuit, std::size_t input, std::size_t rank);

/// Lists of operand types, each with at most 4096 values, that between them suit every gate.
[[nodiscard]] std::vector<std::vector<Type>> small_operands();

/// The circuit compiles, computes its function on that many inputs, and is exact in its format.
void expect_exact(const Circuit& circuit, const CompileOptions& options, std::size_t samples);

}  // namespace relucc::testing
