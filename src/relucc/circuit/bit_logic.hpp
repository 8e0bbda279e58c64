#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "relucc/circuit/builder.hpp"

namespace relucc {

/// Adds gates on single bits to a builder, which must outlive it, and folds constants away.
class BitLogic {
 public:
  explicit BitLogic(CircuitBuilder& builder);

  [[nodiscard]] CircuitBuilder& builder() { return *builder_; }
  [[nodiscard]] Wire constant(bool value) const { return value ? one_ : zero_; }
  [[nodiscard]] bool is_constant(Wire bit) const { return bit == zero_ || bit == one_; }

  [[nodiscard]] Wire negate(Wire bit);
  [[nodiscard]] Wire all(std::vector<Wire> bits);
  [[nodiscard]] Wire any(std::vector<Wire> bits);
  [[nodiscard]] Wire differ(Wire a, Wire b);
  [[nodiscard]] Wire choose(Wire select, Wire if_zero, Wire if_one);
  /// Whether the bits, lowest first, spell `value`.
  [[nodiscard]] Wire spells(std::span<const Wire> bits, std::size_t value);

  /// Names a wire, unless it is a constant or has a name already.
  void name(Wire wire, std::string_view name);

 private:
  Wire combine(GateKind kind, std::vector<Wire> bits, Wire neutral);

  CircuitBuilder* builder_;
  Wire zero_;
  Wire one_;
  std::unordered_map<Wire, Wire> negations_;
};

/// The circuit, which has no subcircuits, less the gates that no output depends on.
[[nodiscard]] Circuit without_dead_gates(const Circuit& circuit);

}  // namespace relucc
