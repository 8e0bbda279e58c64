#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/readers/verilog/logic.hpp"
#include "relucc/readers/verilog/schedule.hpp"

namespace relucc::verilog {

/// The ports of one step, without a step's number.
[[nodiscard]] std::vector<Port> ports_of(const std::vector<const DesignWire*>& wires);

/// The circuit of a design from its initial state, for `steps` if given. `mode` must not be `keep`.
[[nodiscard]] Circuit run_steps(const Design& design, const Schedule& schedule, Logic::Mode mode,
                                const std::optional<std::size_t>& steps);

/// One step from any state, with its unknown bits kept.
struct FreeStep {
  /// The state follows the ports among its inputs, and the next state among its outputs.
  Circuit circuit;
  std::vector<Unknown> unknowns;
  /// Constants.
  Bits initial_state;
};
[[nodiscard]] FreeStep free_step(const Design& design, const Schedule& schedule);

}  // namespace relucc::verilog
