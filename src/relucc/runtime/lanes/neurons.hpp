#pragma once

#include "relucc/runtime/evaluator.hpp"

namespace relucc {

/// An evaluator whose output columns are the network's neurons, after their ReLU.
[[nodiscard]] Evaluator neuron_evaluator(const Network& network);

}  // namespace relucc
