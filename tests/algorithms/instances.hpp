#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "relucc/driver/compile.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {

using Columns = std::vector<double>;
using PlainSolver = std::function<Columns(const Columns& inputs)>;

/// Whether the circuit's network, under the default options, gives the solver's answers.
inline ::testing::AssertionResult solves(const Circuit& circuit, const PlainSolver& solver,
                                         std::size_t instances = 40) {
  const Network network = compile(circuit);
  const Samples samples = test_inputs(circuit.inputs(), instances);
  const std::size_t width = network.input_columns();
  for (std::size_t k = 0; k < samples.count; ++k) {
    const auto row = std::span(samples.values).subspan(k * width, width);
    const Columns expected = solver({row.begin(), row.end()});
    const Columns found = plain_outputs(network, row);
    if (found != expected) {
      return ::testing::AssertionFailure()
             << format_assignments(circuit.inputs(), row) << " gives "
             << ::testing::PrintToString(found) << ", not " << ::testing::PrintToString(expected);
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace relucc::testing
