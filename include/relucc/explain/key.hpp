#pragma once

#include <string>

#include "relucc/network/network.hpp"

namespace relucc {

/// The answer key as JSON: each neuron's gate, scope and role, each wire's affine read-out, and the
/// circuit's edges. docs/reference/answer-key.md lists the fields.
/// Throws InputError for a network with no record of its circuit.
[[nodiscard]] std::string answer_key(const Network& network);

}  // namespace relucc
