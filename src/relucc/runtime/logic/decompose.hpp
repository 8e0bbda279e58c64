#pragma once

#include <span>

#include "relucc/logic/truth.hpp"
#include "relucc/runtime/logic/gates.hpp"

namespace relucc::planes {

/// A function that must be 1 at some points and 0 at others, and is free at the rest.
struct Partial {
  Truth on = 0;
  Truth off = 0;
};

/// Few gates for a function of up to six signals.
[[nodiscard]] Literal decompose(Graph& graph, Partial function, std::span<const Literal> inputs);

}  // namespace relucc::planes
