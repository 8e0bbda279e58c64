#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "relucc/circuit/builder.hpp"
#include "relucc/driver/compile.hpp"

namespace relucc::testing {

/// Whether the network passes tests and the prover, and each of its labels has its wire's value.
[[nodiscard]] ::testing::AssertionResult is_faithful(const Network& network,
                                                     const Circuit& circuit);

/// The counts of a circuit's network, which is expected to be faithful.
[[nodiscard]] Counts checked_counts(const Circuit& circuit, const CompileOptions& options = {});

/// Writes logic as an AIGER file has it: ANDs of two and NOTs.
class Aig {
 public:
  std::vector<Wire> inputs(std::size_t count);
  Wire negated(Wire a) { return builder_.gate(GateKind::bit_not, {a}); }
  Wire both(Wire a, Wire b) { return builder_.gate(GateKind::bit_and, {a, b}); }
  Wire either(Wire a, Wire b);
  Wire differ(Wire a, Wire b);
  Wire choose(Wire select, Wire low, Wire high);
  /// Ripple carry; one bit longer than the words.
  std::vector<Wire> add(const std::vector<Wire>& a, const std::vector<Wire>& b);
  [[nodiscard]] Circuit finish(const std::vector<Wire>& outputs) &&;

 private:
  CircuitBuilder builder_;
};

/// Adders, comparisons, multiplexers and long chains on random signals, which random gates on their
/// own hardly ever form.
[[nodiscard]] Circuit random_datapath(std::uint64_t seed);

/// One table gate from a word to a word.
[[nodiscard]] Circuit table_circuit(std::size_t inputs, std::size_t outputs,
                                    const std::function<std::uint64_t(std::uint64_t)>& function);

}  // namespace relucc::testing
