#pragma once

#include <optional>

#include "relucc/network/imported/interface.hpp"

namespace relucc::imported {

/// The model with its encodings and its read-out, as a network that should equal the source
/// exactly. The prover of compiled networks can then turn it into logic, which suits whole weights
/// better than bounds do. Empty unless the model's values lie on a coarse grid.
[[nodiscard]] std::optional<Network> exact_network(const Model& model, const Interface& interface);

}  // namespace relucc::imported
