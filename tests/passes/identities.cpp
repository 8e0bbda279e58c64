#include "passes/identities.hpp"

#include "relucc/passes/editable.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {

::testing::AssertionResult mirrors(const Network& network, const Circuit& circuit,
                                   std::size_t most) {
  const EditableNetwork nodes(network);
  const Steps& steps = network.record.steps;
  std::vector<Affine> expanded;
  const auto expand = [&](const Affine& form) {
    return substitute(form, [&](std::uint32_t step) { return &expanded.at(step); });
  };
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    const Affine form = expand(steps.form.form(step));
    expanded.push_back(steps.kind[step] == StepKind::sum ? form : Affine::of(step));
  }
  for (const std::uint32_t id : nodes.rows_by_layer()) {
    const Node& node = nodes[id];
    const bool rectifies = nodes.is_neuron(id) && node.role != Role::copy;
    if (rectifies &&
        (steps.kind[node.reading.step] != StepKind::relu || node.reading.offset != 0)) {
      return ::testing::AssertionFailure() << "value " << id << " has no relu step";
    }
    const Affine claimed =
        rectifies ? node.reading.scale * steps.form.form(node.reading.step) : node.reading.form();
    if (expand(nodes.over_steps(node.row)) != expand(claimed)) {
      return ::testing::AssertionFailure() << "the row of value " << id << " is not its reading";
    }
  }
  return computes(network, circuit, most);
}

}  // namespace relucc::testing
