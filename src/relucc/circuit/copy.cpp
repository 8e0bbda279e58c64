#include "relucc/circuit/copy.hpp"

#include <fmt/format.h>

#include "relucc/circuit/properties.hpp"
#include "relucc/core/lists.hpp"

namespace relucc {

const Port& input_port(const Circuit& circuit, Wire input) {
  const std::vector<Wire>& wires = circuit.input_wires();
  return circuit
      .inputs()[static_cast<std::size_t>(std::ranges::lower_bound(wires, input) - wires.begin())];
}

Wire copy_gate(CircuitBuilder& builder, const Circuit& from, Wire wire,
               std::span<const Wire> moved) {
  const Gate gate = from.gate(wire);
  if (gate.kind == GateKind::input) {
    const Port& port = input_port(from, wire);
    return builder.input(port.name, port.type, port.is_signed);
  }
  const std::vector<Wire> operands =
      list_of(gate.operands, [&](Wire operand) { return moved[index(operand)]; });
  Wire copy{};
  if (has(gate.kind, property::names_subcircuit)) {
    const auto id = static_cast<double>(builder.define(from.callee(wire)));
    copy = builder.gate(gate.kind, operands, std::span(&id, 1));
  } else {
    copy = builder.gate(
        gate.kind, operands, gate.parameters,
        has(gate.kind, property::declares_type) ? std::optional(gate.type) : std::nullopt);
  }
  builder.set_name(copy, from.name(wire));
  return copy;
}

void copy_outputs(CircuitBuilder& builder, const Circuit& from, std::span<const Wire> moved) {
  for (std::size_t port = 0; port < from.outputs().size(); ++port) {
    builder.output(from.outputs()[port].name, moved[index(from.output_wires()[port])],
                   from.outputs()[port].is_signed);
  }
}

std::vector<bool> live_gates(const Circuit& circuit) {
  std::vector<bool> live(circuit.size());
  for (const Wire output : circuit.output_wires()) {
    live[index(output)] = true;
  }
  for (std::size_t i = circuit.size(); i-- > 0;) {
    if (live[i]) {
      for (const Wire operand : circuit.operands(wire_at(i))) {
        live[index(operand)] = true;
      }
    }
  }
  return live;
}

Wire with_type(CircuitBuilder& builder, Wire wire, const Type& type) {
  return builder.type(wire) == type ? wire : builder.gate(GateKind::convert, {wire}, {}, type);
}

std::string describe_gate(const Circuit& circuit, Wire wire) {
  const Gate gate = circuit.gate(wire);
  const Type& type = gate.operands.empty() ? gate.type : circuit.type(gate.operands.back());
  const std::string name = circuit.name(wire).empty()
                               ? fmt::format("%{}", index(wire))
                               : in_quotes(join_scopes(circuit.scope(wire), circuit.name(wire)));
  if (gate.kind == GateKind::call) {
    return fmt::format("the gate {} (call of {})", name, in_quotes(circuit.callee(wire).name));
  }
  if (has(gate.kind, property::names_subcircuit)) {
    return fmt::format("the gate {} ({} over {})", name, definition(gate.kind).name,
                       to_string(circuit.callee(wire).circuit->inputs()[0].type));
  }
  return fmt::format("the gate {} ({} on {})", name, definition(gate.kind).name, to_string(type));
}

std::string join_scopes(std::string_view outer, std::string_view inner) {
  return std::string(outer).append(outer.empty() || inner.empty() ? "" : "/").append(inner);
}

}  // namespace relucc
