#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "relucc/circuit/gate.hpp"

namespace relucc {

/// The result of a gate with property::moves_bits, whatever stands for a bit. `Bit()` must be 0.
template <typename Bit, typename Operands>
[[nodiscard]] std::vector<Bit> moved_bits(const Gate& gate, const Operands& operands) {
  const std::size_t width = gate.type.columns();
  const auto distance = gate.parameters.empty() ? 1 : static_cast<std::size_t>(gate.parameters[0]);
  const bool drops = gate.kind == GateKind::rshift || gate.kind == GateKind::slice;
  std::vector<Bit> result(gate.kind == GateKind::lshift ? std::min(distance, width) : 0);
  for (std::span<const Bit> part : operands) {
    part = part.subspan(drops ? std::min(distance, part.size()) : 0);
    part = part.first(std::min(part.size(), width - result.size()));
    result.insert(result.end(), part.begin(), part.end());
  }
  result.resize(width, gate.kind == GateKind::sign_extend ? operands[0].back() : Bit());
  return result;
}

}  // namespace relucc
