#include "relucc/mapping/rewriting.hpp"

#include <algorithm>
#include <utility>

#include "relucc/circuit/copy.hpp"
#include "relucc/mapping/gates.hpp"
#include "relucc/network/assemble.hpp"

namespace relucc::mapping {

std::vector<Wire> Rewriting::images(std::span<const Wire> wires) const {
  std::vector<Wire> result(wires.size());
  std::ranges::transform(wires, result.begin(), [&](Wire wire) { return images_[index(wire)]; });
  return result;
}

void Rewriting::replace(Wire wire, Wire image) {
  images_[index(wire)] = image;
  origins_.resize(index(image) + 1, static_cast<std::uint32_t>(index(wire)));
}

void Rewriting::copy(Wire wire) { replace(wire, copy_gate(builder_, *source_, wire, images_)); }

Network Rewriting::map(const LowerOptions& options) && {
  copy_outputs(builder_, *source_, images_);
  const auto origin = [&](std::uint32_t gate) { return gate == no_gate ? gate : origins_[gate]; };
  try {
    Network network = map_gates(std::move(builder_).finish(), options);
    std::vector<WireRecord>& wires = network.record.wires;
    std::erase_if(wires, [&](const WireRecord& wire) {
      return index(images_[origin(wire.gate)]) != wire.gate;
    });
    for (WireRecord& wire : wires) {
      wire.gate = origin(wire.gate);
    }
    std::ranges::stable_sort(wires, {}, &WireRecord::gate);
    std::vector<std::uint32_t>& gates = network.record.steps.gate;
    std::ranges::transform(gates, gates.begin(), origin);
    return network;
  } catch (const FormatError& error) {
    throw FormatError(origin(error.gate()));
  }
}

}  // namespace relucc::mapping
