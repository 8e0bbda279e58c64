#pragma once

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
  for (const Columns& row : test_rows(circuit.inputs(), instances)) {
    const Columns expected = solver(row);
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
