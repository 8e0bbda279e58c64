#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/network/network.hpp"

namespace relucc::testing {

using ::testing::AllOf, ::testing::ElementsAre, ::testing::EndsWith, ::testing::HasSubstr,
    ::testing::Not, ::testing::StartsWith;

struct RandomShape {
  std::size_t inputs = 6;
  std::size_t gates = 40;
  std::size_t outputs = 4;
};

/// Logic gates and muxes on single bits. Every wire has a name.
[[nodiscard]] Circuit random_logic(std::uint64_t seed, const RandomShape& shape = {});
/// Gates of every kind but subcircuits, on small words and numbers. Every wire has a name.
[[nodiscard]] Circuit random_typed(std::uint64_t seed, const RandomShape& shape = {3, 12, 3});

/// Samples as [count, columns].
struct Samples {
  std::size_t count = 0;
  std::vector<double> values;
};

/// All inputs if there are at most `most`; otherwise that many seeded ones, rich in edge values.
[[nodiscard]] Samples test_inputs(std::span<const Port> ports, std::size_t most = 4096);

/// The same, with a list of columns for each sample.
[[nodiscard]] std::vector<std::vector<double>> test_rows(std::span<const Port> ports,
                                                         std::size_t most);

/// The sum of every row, neurons before their ReLU and then outputs, by the plainest loop.
[[nodiscard]] std::vector<double> row_sums(const Network& network, std::span<const double> inputs);
[[nodiscard]] std::vector<double> plain_outputs(const Network& network,
                                                std::span<const double> inputs);

/// On test_inputs: outputs equal the interpreter's, and every claim, step range and reading is
/// true.
[[nodiscard]] ::testing::AssertionResult computes(const Network& network, const Circuit& circuit,
                                                  std::size_t most = 4096);

/// The message of the InputError that `action` throws, or "no error".
[[nodiscard]] std::string error_of(const std::function<void()>& action);
/// The same for compiling the circuit.
[[nodiscard]] std::string compile_error(const Circuit& circuit, const CompileOptions& options = {});

}  // namespace relucc::testing
