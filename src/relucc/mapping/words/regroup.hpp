#pragma once

#include <map>
#include <optional>

#include "relucc/mapping/logic.hpp"

namespace relucc::mapping::words {

/// Balancing a netlist spreads the sum or the carry of an adder over a wider AND or XOR. This gives
/// the same logic with the parts of such a signal together again, or nothing if it finds none.
[[nodiscard]] std::optional<Logic> regroup_trees(const Logic& logic);

/// The AND of two products has the same factors as that of two others, which synthesis may have
/// taken instead. This gives it back to the two whose OR is there as well, as in an adder.
[[nodiscard]] std::optional<Logic> restore_products(Logic logic);

/// The logic with each of these nodes replaced by an equal literal, which may be a later one. Empty
/// if there are none, or if one depends on its own node.
[[nodiscard]] std::optional<Logic> with_stand_ins(const Logic& logic,
                                                  const std::map<Node, Literal>& stand_ins);

}  // namespace relucc::mapping::words
