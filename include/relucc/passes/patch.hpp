#pragma once

#include <span>
#include <string>

#include "relucc/circuit/circuit.hpp"
#include "relucc/core/values.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// The network with the wires named in "name=value" texts forced to those values. Names are those
/// of distinct_names, as a trace shows them. Neurons keep their numbers: the wire's own become
/// constants, and its copies follow. A constant reads nothing, so the layout is no longer `mlp`.
/// Throws InputError unless the network was compiled as patchable.
[[nodiscard]] Network patch_network(const Network& network,
                                    std::span<const std::string> assignments);
template <typename = void>
[[nodiscard]] Network patch_network(const Network& network, const NamedValues& values) {
  return patch_network(network, to_assignments(values));
}

/// What patch_network must equal: the circuit, flattened, with constants in place of those wires.
/// A forced input `a` keeps its port, which nothing then reads; the constant is `a~forced`.
[[nodiscard]] Circuit patch_circuit(const Circuit& circuit,
                                    std::span<const std::string> assignments);
template <typename = void>
[[nodiscard]] Circuit patch_circuit(const Circuit& circuit, const NamedValues& values) {
  return patch_circuit(circuit, to_assignments(values));
}

}  // namespace relucc
