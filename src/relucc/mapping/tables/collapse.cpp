#include <algorithm>

#include "relucc/circuit/properties.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/mapping/tables/tables.hpp"
#include "relucc/mapping/translate.hpp"

namespace relucc::mapping {
namespace {

/// A bound on the gates of one bit that it takes; empty for a circuit that is no netlist.
std::optional<std::size_t> simulation_work(const Circuit& circuit) {
  using enum GateKind;
  constexpr std::array wiring{input, constant, identity, mux, slice, concat};
  std::size_t work = 0;
  for (std::size_t place = 0; place < circuit.size(); ++place) {
    const Gate gate = circuit.gate(wire_at(place));
    if (!gate.type.is_bits() ||
        (!has(gate.kind, property::bitwise) && std::ranges::count(wiring, gate.kind) == 0)) {
      return std::nullopt;
    }
    work += gate.type.columns() * (gate.operands.size() + 1);
  }
  return work;
}

/// Adds the netlist's gates to the graph, and gives its output columns.
std::vector<Literal> translate_netlist(const Circuit& circuit, Graph& graph) {
  std::vector<std::vector<Literal>> wires(circuit.size());
  std::vector<Bits> operands;
  for (std::size_t place = 0; place < circuit.size(); ++place) {
    report_turn("reading logic", place, circuit.size());
    const Gate gate = circuit.gate(wire_at(place));
    operands.resize(gate.operands.size());
    std::ranges::transform(gate.operands, operands.begin(),
                           [&](Wire operand) { return Bits(wires[index(operand)]); });
    wires[place].resize(gate.type.columns());
    if (gate.kind == GateKind::input) {
      std::ranges::generate(wires[place], [&] { return graph.make_leaf(); });
    } else if (!translate(gate, operands, graph, wires[place], SIZE_MAX)) {
      throw InternalError("a gate of a netlist is no logic");
    }
  }
  std::vector<Literal> outputs;
  for (const Wire wire : circuit.output_wires()) {
    outputs.insert(outputs.end(), wires[index(wire)].begin(), wires[index(wire)].end());
  }
  return outputs;
}

}  // namespace

std::optional<std::vector<double>> tabulate_netlist(const Circuit& circuit) {
  const std::size_t inputs = column_count(circuit.inputs());
  const std::size_t width = column_count(circuit.outputs());
  if (inputs == 0 || inputs > 16 || width == 0 || width << inputs > std::size_t{1} << 20U) {
    return std::nullopt;
  }
  const std::size_t points = std::size_t{1} << inputs;
  const std::optional<std::size_t> work = simulation_work(circuit);
  if (!work || *work >= limits::operands || *work * points > std::size_t{1} << 37U) {
    return std::nullopt;
  }
  std::vector<double> values(points * width);
  Graph graph;
  const std::vector<Literal> outputs = translate_netlist(circuit, graph);
  std::vector<Truth> words(graph.size());
  for (std::size_t first = 0; first < points; first += 64) {
    report_progress("tabulating", first, points);
    for (std::size_t input = 0; input < inputs; ++input) {
      words[graph.leaves()[input]] = input_word(input, first / 64);
    }
    simulate(graph, words);
    for (std::size_t column = 0; column < width; ++column) {
      const Truth word = words[outputs[column].signal()] ^ flip(outputs[column].negated());
      for (std::size_t lane = 0; lane < std::min<std::size_t>(points, 64); ++lane) {
        values[(first + lane) * width + column] = static_cast<double>((word >> lane) & 1U);
      }
    }
  }
  return values;
}

}  // namespace relucc::mapping
