#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/runtime/evaluator.hpp"

namespace relucc::testing {

struct NetworkShape {
  std::vector<Port> inputs;
  std::size_t neurons = 60;
  std::size_t outputs = 19;
  std::size_t samples = 100;
  /// No row's sum is larger in magnitude.
  double limit = 127;
  bool bit_outputs = true;
  /// If not 0, one neuron in this many is scaled up, by as much as 203 times.
  std::size_t wide_every = 0;
};

/// A network with inputs, and its outputs for them by a plain loop, both [samples, columns].
struct NetworkCase {
  Network network;
  std::vector<double> inputs;
  std::vector<double> outputs;
};

/// Rows of every length up to 40, with zero weights and sources that repeat and do not ascend.
/// Its claims are true of these inputs, though not of others.
[[nodiscard]] NetworkCase random_network(std::uint64_t seed, const NetworkShape& shape);

/// Certified: each output port is the input port of the same place, with "out_" before its name.
[[nodiscard]] Network echo_network(const std::vector<Port>& inputs);

/// Those that run optimised logic, as far as this processor has them.
[[nodiscard]] std::vector<Engine> plane_engines();

/// By long addition on planes and in one tile, whatever an Evaluator would choose. Throws if there
/// are none.
[[nodiscard]] std::vector<double> run_in_planes(const Network& network,
                                                std::span<const double> inputs,
                                                std::size_t samples);

}  // namespace relucc::testing
