#pragma once

#include "relucc/circuit/circuit.hpp"
#include "relucc/gadgets/lower.hpp"

namespace relucc::gadgets {

/// What a draft holds, and what limits::neurons and limits::weights bound.
struct DraftSize {
  double steps = 0;
  double terms = 0;
};

/// No more than lowering the circuit would write, found in a fraction of a second. The circuit need
/// not be flat. With `merge`, gates that no output needs are left out.
[[nodiscard]] DraftSize least_draft_size(const Circuit& circuit, const LowerOptions& options);

/// Throws InputError, naming the limit, for a circuit that is sure to pass one when it is compiled.
/// One that comes close is left for the draft to refuse.
void check_draft_size(const Circuit& circuit, LowerOptions options);

}  // namespace relucc::gadgets
