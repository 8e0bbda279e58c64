#pragma once

#include "relucc/circuit/circuit.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/network/network.hpp"

namespace relucc::mapping {

/// Work that a recovered circuit is spared.
struct Shortcuts {
  /// Its arithmetic is built only with the plan for words, and not also without.
  bool trusts_plan = false;
  /// Its logic is not mapped again, however small it is.
  bool maps_once = false;
};

/// The network of a flat circuit, with its logic gates covered by cells. Gates on words and
/// numbers, and tables, get their gadgets. Wires that end up inside a cell have no label; the
/// others, and all that equal them or their complements, do. Throws FormatError.
[[nodiscard]] Network map_gates(const Circuit& circuit, const LowerOptions& options,
                                Shortcuts shortcuts = {});

}  // namespace relucc::mapping
