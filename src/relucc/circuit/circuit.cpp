#include "relucc/circuit/circuit.hpp"

#include <unordered_set>

#include "relucc/circuit/copy.hpp"
#include "relucc/core/text.hpp"

namespace relucc {

std::vector<std::string> distinct_names(const Circuit& circuit) {
  std::vector<std::string> names(circuit.size());
  NameSet taken;
  // Inputs go first, so that they keep their ports' names.
  for (std::size_t port = 0; port < circuit.inputs().size(); ++port) {
    names[index(circuit.input_wires()[port])] = taken.take(circuit.inputs()[port].name);
  }
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    const Wire wire = wire_at(gate);
    if (circuit.kind(wire) != GateKind::input && !circuit.name(wire).empty()) {
      names[gate] = taken.take(join_scopes(circuit.scope(wire), circuit.name(wire)));
    }
  }
  return names;
}

bool is_on_bits(const Circuit& circuit) {
  std::vector<const Circuit*> pending{&circuit};
  std::unordered_set<const Circuit*> seen;
  while (!pending.empty()) {
    const Circuit& next = *pending.back();
    pending.pop_back();
    for (std::size_t gate = 0; gate < next.size(); ++gate) {
      if (!next.type(wire_at(gate)).is_bits()) {
        return false;
      }
    }
    for (const Circuit::Subcircuit& subcircuit : next.subcircuits()) {
      if (seen.insert(subcircuit.circuit.get()).second) {
        pending.push_back(subcircuit.circuit.get());
      }
    }
  }
  return true;
}

}  // namespace relucc
