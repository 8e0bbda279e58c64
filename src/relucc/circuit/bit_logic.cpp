#include "relucc/circuit/bit_logic.hpp"

#include <algorithm>

#include "relucc/circuit/copy.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {

BitLogic::BitLogic(CircuitBuilder& builder)
    : builder_(&builder),
      zero_(builder.constant(Type::bit(), 0)),
      one_(builder.constant(Type::bit(), 1)),
      negations_{{zero_, one_}, {one_, zero_}} {}

Wire BitLogic::negate(Wire bit) {
  if (const auto found = negations_.find(bit); found != negations_.end()) {
    return found->second;
  }
  const Wire negation = builder_->gate(GateKind::bit_not, {bit});
  negations_.emplace(bit, negation);
  negations_.emplace(negation, bit);
  return negation;
}

Wire BitLogic::combine(GateKind kind, std::vector<Wire> bits, Wire neutral) {
  std::erase(bits, neutral);
  if (std::ranges::find(bits, negate(neutral)) != bits.end()) {
    return negate(neutral);
  }
  if (bits.size() <= 1) {
    return bits.empty() ? neutral : bits[0];
  }
  return builder_->gate(kind, bits);
}

Wire BitLogic::all(std::vector<Wire> bits) {
  return combine(GateKind::bit_and, std::move(bits), one_);
}

Wire BitLogic::any(std::vector<Wire> bits) {
  return combine(GateKind::bit_or, std::move(bits), zero_);
}

Wire BitLogic::differ(Wire a, Wire b) {
  if (is_constant(a)) {
    std::swap(a, b);
  }
  if (is_constant(b)) {
    return b == one_ ? negate(a) : a;
  }
  return builder_->gate(GateKind::bit_xor, {a, b});
}

Wire BitLogic::choose(Wire select, Wire if_zero, Wire if_one) {
  if (is_constant(select) || if_zero == if_one) {
    return select == one_ ? if_one : if_zero;
  }
  if (is_constant(if_zero)) {
    return if_zero == one_ ? any({negate(select), if_one}) : all({select, if_one});
  }
  if (is_constant(if_one)) {
    return if_one == one_ ? any({select, if_zero}) : all({negate(select), if_zero});
  }
  return builder_->gate(GateKind::mux, {select, if_zero, if_one});
}

Wire BitLogic::spells(std::span<const Wire> bits, std::size_t value) {
  std::vector<Wire> literals(bits.size());
  for (std::size_t i = 0; i < bits.size(); ++i) {
    literals[i] = ((value >> i) & 1U) != 0 ? bits[i] : negate(bits[i]);
  }
  return all(std::move(literals));
}

void BitLogic::name(Wire wire, std::string_view name) {
  if (!is_constant(wire) && builder_->circuit().name(wire).empty()) {
    builder_->set_name(wire, name);
  }
}

Circuit without_dead_gates(const Circuit& circuit) {
  const std::vector<bool> live = live_gates(circuit);
  CircuitBuilder builder;
  std::vector<Wire> copies(circuit.size());
  for (std::size_t i = 0; i < circuit.size(); ++i) {
    report_turn("dropping unused gates", i, circuit.size());
    if (live[i] || circuit.kind(wire_at(i)) == GateKind::input) {
      builder.set_scope(circuit.scope(wire_at(i)));
      copies[i] = copy_gate(builder, circuit, wire_at(i), copies);
    }
  }
  copy_outputs(builder, circuit, copies);
  return std::move(builder).finish();
}

}  // namespace relucc
