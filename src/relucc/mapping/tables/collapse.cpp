#include "relucc/mapping/tables/collapse.hpp"

#include <algorithm>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/properties.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/gadgets/dictionaries.hpp"
#include "relucc/logic/truth.hpp"
#include "relucc/mapping/logic.hpp"

namespace relucc::mapping {
namespace {

/// The words that one run of the simulator reads; empty for a circuit that is no netlist.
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

}  // namespace

std::optional<std::vector<double>> tabulate_netlist(const Circuit& circuit) {
  const std::size_t inputs = column_count(circuit.inputs());
  const std::size_t width = column_count(circuit.outputs());
  if (inputs == 0 || inputs > 16 || width == 0 || width << inputs > std::size_t{1} << 20U) {
    return std::nullopt;
  }
  const std::size_t points = std::size_t{1} << inputs;
  const std::optional<std::size_t> work = simulation_work(circuit);
  if (!work || *work * points > std::size_t{1} << 37U) {
    return std::nullopt;
  }
  std::vector<double> values(points * width);
  Simulator simulator(circuit);
  for (std::size_t first = 0; first < points; first += Simulator::lanes) {
    report_progress("tabulating", first, points);
    for (std::size_t input = 0; const Wire wire : circuit.input_wires()) {
      for (std::uint64_t& word : simulator.words(wire)) {
        word = input < truth_inputs ? input_truth[input] : flip(((first >> input) & 1U) != 0);
        ++input;
      }
    }
    simulator.run();
    for (std::size_t column = 0; const Wire wire : circuit.output_wires()) {
      for (const std::uint64_t word : simulator.words(wire)) {
        for (std::size_t lane = 0; lane < std::min(points, Simulator::lanes); ++lane) {
          values[(first + lane) * width + column] = static_cast<double>((word >> lane) & 1U);
        }
        ++column;
      }
    }
  }
  return values;
}

}  // namespace relucc::mapping
