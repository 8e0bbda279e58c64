#pragma once

#include "relucc/runtime/logic/gates.hpp"

// Passes that keep a logic's function, and take time in proportion to its size.

namespace relucc::planes {

/// Computes once each pair of operands that several wide ANDs, or XORs, have in common.
[[nodiscard]] Logic share_pairs(const Logic& logic);

/// Merges gates wherever several of them depend on no more than three nodes.
[[nodiscard]] Logic cover(const Logic& logic);

/// Computes gates from other nodes near them, wherever that leaves some gate unread.
[[nodiscard]] Logic resubstitute(const Logic& logic);

/// All of those, in turn.
[[nodiscard]] Logic optimise(const Logic& logic);

/// A function as one gate of two inputs on two simpler functions, or with size 0, an input.
struct Formula {
  Table gate = 0;
  Table left = 0;
  Table right = 0;
  int size = 0;
};

/// For a function that is not constant, and gives 0 for zeros. None has more than four gates.
[[nodiscard]] const Formula& shortest_formula(Table table);

/// Splits each gate into the fewest of two inputs, for processors that have no others.
[[nodiscard]] Logic in_pairs(const Logic& logic);

}  // namespace relucc::planes
