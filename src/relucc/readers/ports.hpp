#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// The ports of single-bit columns. A run a[0], a[1], ... merges into `a`, a column with no name is
/// `prefix` and its position, and a repeated name gets "~2".
[[nodiscard]] std::vector<Port> merge_columns(std::span<const std::string_view> names, char prefix);
/// The same where no column has a name.
[[nodiscard]] std::vector<Port> numbered_ports(std::size_t columns, char prefix);

/// "@3" for step 3 of an unrolling, and nothing where there is none.
[[nodiscard]] std::string step_suffix(const std::optional<std::size_t>& steps, std::size_t step);

struct StepSize {
  std::size_t gates = 0;
  std::size_t operands = 0;
  std::size_t columns = 0;  // on the larger side
};
/// Throws InputError unless `steps` copies of one step stay within the limits.
void check_unrolling(std::string_view file, std::size_t steps, const StepSize& size);
/// The message for a circuit with state that was given no steps.
[[nodiscard]] std::string needs_steps(std::string_view state);

/// The unrolling of a circuit with no state: one copy a step.
[[nodiscard]] Circuit repeat_steps(Circuit circuit, std::string_view file,
                                   const std::optional<std::size_t>& steps);

}  // namespace relucc
