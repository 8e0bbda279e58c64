#pragma once

#include <string_view>

#include "relucc/circuit/gate.hpp"

namespace relucc::gadgets::paper {

/// Where the paper builds a gate, for the reference: "Lemma 5". Empty if it nowhere does.
[[nodiscard]] std::string_view citation(GateKind kind);

}  // namespace relucc::gadgets::paper
