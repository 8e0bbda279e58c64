#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/readers/netlist/netlist.hpp"

namespace relucc {

/// How the columns of a netlist's inputs and outputs group into ports.
struct Interface {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

/// The ports of a netlist whose terminals go by their signals' names.
[[nodiscard]] Interface named_interface(const Netlist& netlist);

/// The netlist as a circuit, unrolled for `steps` if given, with cells in the file's order where
/// that is possible. Throws InputError for a cycle, a missing driver, or latches without steps.
[[nodiscard]] Circuit elaborate(const Netlist& netlist, const Interface& ports,
                                const std::optional<std::size_t>& steps);

}  // namespace relucc
