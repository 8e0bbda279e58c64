#pragma once

#include <gtest/gtest.h>

#include "relucc/circuit/circuit.hpp"
#include "relucc/network/network.hpp"

namespace relucc::testing {

/// `computes`, and also that each row equals its reading as a linear identity, which the prover
/// relies on and no sample can show.
[[nodiscard]] ::testing::AssertionResult mirrors(const Network& network, const Circuit& circuit,
                                                 std::size_t most = 64);

}  // namespace relucc::testing
