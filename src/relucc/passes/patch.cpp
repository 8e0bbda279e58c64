#include "relucc/passes/patch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "relucc/circuit/copy.hpp"
#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/core/assignments.hpp"
#include "relucc/passes/editable.hpp"

namespace relucc {
namespace {

/// The columns that each forced gate is to have.
using Forced = std::map<std::uint32_t, std::vector<double>>;

/// A forced input keeps its port and its name, so the constant that replaces it needs another.
constexpr std::string_view forced_suffix = "~forced";

[[noreturn]] void refuse_wire(const Circuit& circuit, std::span<const std::string> names,
                              const std::string& name) {
  const auto port = static_cast<std::size_t>(
      std::ranges::find(circuit.outputs(), name, &Port::name) - circuit.outputs().begin());
  const bool is_output = port < circuit.outputs().size();
  const std::string wire = is_output ? names[index(circuit.output_wires()[port])] : "";
  std::string advice = "a trace lists those that are";
  if (!wire.empty()) {
    advice = fmt::format("the output of that name is the wire {}", in_quotes(wire));
  } else if (is_output || name.starts_with('%')) {
    advice = "only named wires can be forced, and compile --name-wires names them all";
  }
  throw InputError(fmt::format("no wire is named {}; {}", in_quotes(name), advice));
}

std::uint32_t find_wire(const Circuit& circuit, std::span<const std::string> names,
                        const std::string& name) {
  const auto gate = static_cast<std::uint32_t>(std::ranges::find(names, name) - names.begin());
  if (gate == names.size()) {
    refuse_wire(circuit, names, name);
  }
  const bool was_forced = circuit.kind(wire_at(gate)) == GateKind::input &&
                          gate + 1 < names.size() &&
                          circuit.kind(wire_at(gate + 1)) == GateKind::constant &&
                          names[gate + 1] == name + std::string(forced_suffix);
  return was_forced ? gate + 1 : gate;
}

/// A wire takes negative numbers if it is a signed input, or gives a signed output.
Port wire_as_port(const Circuit& circuit, const std::string& name, Wire wire) {
  const auto input = std::ranges::find(circuit.inputs(), name, &Port::name);
  Port port{name, circuit.type(wire), input != circuit.inputs().end() && input->is_signed};
  for (std::size_t k = 0; k < circuit.outputs().size(); ++k) {
    port.is_signed =
        port.is_signed || (circuit.output_wires()[k] == wire && circuit.outputs()[k].is_signed);
  }
  return port;
}

Forced parse_forced(const Circuit& circuit, std::span<const std::string> assignments) {
  const std::vector<std::string> names = distinct_names(circuit);
  Forced forced;
  for (const std::string_view text : assignments) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos || equals == 0) {
      throw InputError(fmt::format("expected WIRE=VALUE, not {}", in_quotes(text)));
    }
    const std::string name(text.substr(0, equals));
    const std::uint32_t gate = find_wire(circuit, names, name);
    if (forced.contains(gate)) {
      throw InputError(fmt::format("wire {} is forced twice", in_quotes(name)));
    }
    try {
      forced[gate] =
          parse_port_value(wire_as_port(circuit, name, wire_at(gate)), text.substr(equals + 1));
    } catch (const InputError& error) {
      throw InputError(fmt::format("wire {}: {}", in_quotes(name), error.what()));
    }
  }
  return forced;
}

struct ForcedCircuit {
  Circuit circuit;
  /// For each old gate, the one that gives its value now.
  std::vector<Wire> places;
};

ForcedCircuit force_wires(const Circuit& circuit, const Forced& forced) {
  CircuitBuilder builder;
  std::vector<Wire> places;
  for (std::uint32_t gate = 0; gate < circuit.size(); ++gate) {
    const Wire wire = wire_at(gate);
    builder.set_scope(circuit.scope(wire));
    const auto found = forced.find(gate);
    if (found == forced.end()) {
      places.push_back(copy_gate(builder, circuit, wire, places));
      continue;
    }
    std::string name(circuit.name(wire));
    if (circuit.kind(wire) == GateKind::input) {
      copy_gate(builder, circuit, wire, places);
      name += forced_suffix;
    }
    places.push_back(builder.gate(GateKind::constant, std::span<const Wire>(), found->second,
                                  circuit.type(wire)));
    builder.set_name(places.back(), name);
  }
  copy_outputs(builder, circuit, places);
  return {std::move(builder).finish(), std::move(places)};
}

/// The relu step behind a reading, and the value that it needs for the reading to give `value`.
/// Scrambling may have put sums of one term in between.
std::pair<std::uint32_t, double> own_step(const Steps& steps, Reading reading, double value) {
  while (reading.step != no_step) {
    value = exact_sum(value, -reading.offset) / reading.scale;
    const Affine form = steps.form.form(reading.step);
    if (steps.kind[reading.step] == StepKind::relu && value >= 0 &&
        steps.range[reading.step].contains(value)) {
      return {reading.step, value};
    }
    if (steps.kind[reading.step] != StepKind::sum || form.terms().size() != 1 ||
        form.terms()[0].source >= reading.step) {
      break;
    }
    reading = {form.terms()[0].source, form.terms()[0].weight, form.bias()};
  }
  throw InputError("the network's record gives the wire no neuron of its own");
}

std::map<std::uint32_t, double> forced_steps(const Record& record, const Forced& forced) {
  std::map<std::uint32_t, double> values;
  for (const auto& [gate, columns] : forced) {
    const auto wires = std::ranges::equal_range(record.wires, gate, {}, &WireRecord::gate);
    if (wires.size() != columns.size()) {
      throw InputError("the network's record has lost the wire");
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
      values.insert(own_step(record.steps, wires[static_cast<std::ptrdiff_t>(column)].value,
                             columns[column]));
    }
  }
  return values;
}

void renumber_gates(Record& record, std::span<const Wire> places, const Circuit& circuit) {
  const auto renumber = [&](std::uint32_t& gate) {
    gate = gate < places.size() ? static_cast<std::uint32_t>(places[gate]) : no_gate;
  };
  std::ranges::for_each(record.steps.gate, renumber);
  std::erase_if(record.wires, [&](const WireRecord& wire) { return wire.gate >= places.size(); });
  std::ranges::for_each(record.wires, renumber, &WireRecord::gate);

  // The neurons of a forced input now belong to its constant, and the input is just its columns.
  std::vector<WireRecord> unread;
  std::uint32_t step = 0;
  for (const Wire input : circuit.input_wires()) {
    const auto gate = static_cast<std::uint32_t>(input);
    const bool is_recorded = std::ranges::binary_search(record.wires, gate, {}, &WireRecord::gate);
    for (std::uint32_t column = 0; column < circuit.type(input).columns(); ++column, ++step) {
      record.steps.gate[step] = gate;
      if (!is_recorded) {
        unread.push_back({gate, column, {step}});
      }
    }
  }
  record.wires.insert(record.wires.end(), unread.begin(), unread.end());
  std::ranges::stable_sort(record.wires, {}, &WireRecord::gate);
}

}  // namespace

Circuit patch_circuit(const Circuit& circuit, std::span<const std::string> assignments) {
  const Circuit flat = flatten(circuit);
  return force_wires(flat, parse_forced(flat, assignments)).circuit;
}

Network patch_network(const Network& network, std::span<const std::string> assignments) {
  if (!network.record.patchable) {
    throw InputError(
        "this network cannot be patched: its neurons may rely on how each wire was computed. "
        "Compile it with --patchable");
  }
  if (!network.certified) {
    throw InputError("this network has been edited, so its neurons may no longer be its wires");
  }
  const Circuit source = unpack_circuit(network.record.source, network.inputs, network.outputs);
  if (source.inputs() != network.inputs) {
    throw InputError("the circuit stored in the network has other inputs than the network");
  }
  const Forced forced = parse_forced(source, assignments);
  const std::map<std::uint32_t, double> values = forced_steps(network.record, forced);

  EditableNetwork editable(network);
  const std::vector<std::uint32_t> neurons = editable.neurons();
  for (const std::uint32_t id : neurons) {
    Node& node = editable[id];
    if (const auto found = values.find(node.reading.step);
        found != values.end() && node.role != Role::copy) {
      node.row = exact_product(node.reading.scale, found->second);
    }
  }

  Record& record = editable.shell().record;
  Rows forms;
  for (std::uint32_t step = 0; step < record.steps.size(); ++step) {
    const auto found = values.find(step);
    forms.append(found == values.end() ? record.steps.form.form(step) : Affine(found->second));
  }
  record.steps.form = std::move(forms);
  const ForcedCircuit patched = force_wires(source, forced);
  renumber_gates(record, patched.places, patched.circuit);
  record.source = pack_circuit(patched.circuit);
  return editable.finish(neurons);
}

}  // namespace relucc
