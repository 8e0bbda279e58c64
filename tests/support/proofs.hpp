#pragma once

#include <gtest/gtest.h>

#include "relucc/circuit/circuit.hpp"
#include "relucc/network/network.hpp"

namespace relucc::testing {

/// The prover, with no testing first, shows the network equal to the circuit and its claims true.
[[nodiscard]] ::testing::AssertionResult proves(const Network& network, const Circuit& circuit);

}  // namespace relucc::testing
