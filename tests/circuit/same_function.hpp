#pragma once

#include "relucc/circuit/interpreter.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {

/// The circuits have the same ports, and the same outputs on test_inputs.
inline ::testing::AssertionResult same_function(const Circuit& a, const Circuit& b,
                                                std::size_t most = 4096) {
  if (a.inputs() != b.inputs() || a.outputs() != b.outputs()) {
    return ::testing::AssertionFailure() << "the ports differ";
  }
  const Samples samples = test_inputs(a.inputs(), most);
  if (interpret(a, samples.values, samples.count) != interpret(b, samples.values, samples.count)) {
    return ::testing::AssertionFailure() << "the outputs differ";
  }
  return ::testing::AssertionSuccess();
}

}  // namespace relucc::testing
