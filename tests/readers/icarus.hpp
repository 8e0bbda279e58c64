#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "relucc/readers/read.hpp"

namespace relucc::testing {

/// A fixture for tests that need Yosys and Icarus Verilog. Without them they skip, or fail where
/// RELUCC_REQUIRE_ALL is set.
class VerilogTest : public ::testing::Test {
 protected:
  void SetUp() override;
};

/// Compares the circuit and its network with Icarus Verilog on seeded stimuli. `options.top` must
/// be given, and a clock must be called `clk`.
void expect_agrees_with_icarus(const std::filesystem::path& file, const ReadOptions& options,
                               std::size_t samples);

}  // namespace relucc::testing
