#include "relucc/runtime/lanes/neurons.hpp"

#include <array>

namespace relucc {

Evaluator neuron_evaluator(const Network& network) {
  const std::size_t inputs = network.input_columns();
  const std::size_t neurons = network.neuron_count();
  // Of an output's type, the runtime asks only whether it is made of bits.
  Network probe{.inputs = network.inputs,
                .outputs = std::vector(neurons, Port{"", Type::num(0, 1)}),
                .rows = network.rows,
                .claims = network.claims,
                .certified = network.certified && network.claims.size() == network.rows.size(),
                .restores = network.restores};
  Rows& rows = probe.rows;
  rows.bias.resize(neurons);
  rows.start.resize(neurons + 1);
  rows.source.resize(rows.start.back());
  rows.weight.resize(rows.start.back());
  probe.claims.resize(probe.certified ? neurons : 0);
  for (std::size_t neuron = 0; neuron < neurons; ++neuron) {
    rows.append(std::array{Term{static_cast<std::uint32_t>(inputs + neuron), 1}}, 0);
    if (probe.certified) {
      probe.claims.push_back(rectified(network.claims[neuron]));
    }
  }
  return Evaluator(probe);
}

}  // namespace relucc
