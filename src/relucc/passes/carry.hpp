#pragma once

#include <span>

#include "relucc/passes/editable.hpp"

// Two ways of carrying values across layers, for a network whose layers have been chosen.

namespace relucc {

/// Where several values travel on for one row alone, carries their weighted sum instead.
/// A row that would not stay exact in all of `formats` is left as it is.
void carry_sums(EditableNetwork& network, std::span<const NumberFormat> formats);

/// A ReLU cannot copy a negative value. This leaves only layer 1 reading signed inputs: later rows
/// read x as r(x - low) + low where that is exact in all of `formats`, and else as r(x) - r(-x).
void carry_signed_inputs(EditableNetwork& network, std::span<const NumberFormat> formats);

}  // namespace relucc
