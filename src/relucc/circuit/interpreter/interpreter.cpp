#include "relucc/circuit/interpreter.hpp"

#include <fmt/format.h>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

void expect_columns(const Circuit& circuit, std::size_t given, std::size_t samples) {
  if (const std::size_t wanted = column_count(circuit.inputs()) * samples; given != wanted) {
    throw InputError(fmt::format("expected {} input columns, not {}", wanted, given));
  }
}

// Takes one sample from the front of `inputs`.
void load_lane(Simulator& simulator, const Circuit& circuit, std::size_t lane,
               std::span<const double>& inputs) {
  for (std::size_t k = 0; k < circuit.inputs().size(); ++k) {
    const Port& port = circuit.inputs()[k];
    for (const double column : inputs.first(port.type.columns())) {
      if (!port.type.range().contains(column)) {
        throw InputError(fmt::format("input {}: a column of {} cannot hold {}",
                                     in_quotes(port.name), to_string(port.type),
                                     to_decimal(column)));
      }
    }
    simulator.set(circuit.input_wires()[k], lane, inputs);
    inputs = inputs.subspan(port.type.columns());
  }
}

// As many lanes as keep a circuit of numbers within about 512 MB.
std::size_t affordable_lanes(const Circuit& circuit) {
  constexpr std::size_t most_words = std::size_t{1} << 26;
  if (circuit.size() * Simulator::lanes <= most_words || is_on_bits(circuit)) {
    return Simulator::lanes;
  }
  return std::max<std::size_t>(1, most_words / circuit.size());
}

}  // namespace

std::vector<double> interpret(const Circuit& circuit, std::span<const double> inputs) {
  return interpret(circuit, inputs, 1);
}

std::vector<double> interpret(const Circuit& circuit, std::span<const double> inputs,
                              std::size_t samples) {
  expect_columns(circuit, inputs.size(), samples);
  const std::size_t width = std::min(samples, affordable_lanes(circuit));
  Simulator simulator(circuit, width);
  std::vector<double> outputs(samples * column_count(circuit.outputs()));
  std::span<double> rest = outputs;
  for (std::size_t done = 0; done < samples; done += width) {
    report_progress("interpreting", done, samples);
    const std::size_t used = std::min(width, samples - done);
    for (std::size_t lane = 0; lane < used; ++lane) {
      load_lane(simulator, circuit, lane, inputs);
    }
    simulator.run(used);
    for (std::size_t lane = 0; lane < used; ++lane) {
      for (const Wire wire : circuit.output_wires()) {
        simulator.get(wire, lane, rest);
        rest = rest.subspan(circuit.type(wire).columns());
      }
    }
  }
  return outputs;
}

std::vector<std::vector<double>> interpret_wires(const Circuit& circuit,
                                                 std::span<const double> inputs) {
  expect_columns(circuit, inputs.size(), 1);
  Simulator simulator(circuit, 1);
  load_lane(simulator, circuit, 0, inputs);
  simulator.run(1);
  std::vector<std::vector<double>> values(circuit.size());
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    values[gate].resize(circuit.type(wire_at(gate)).columns());
    simulator.get(wire_at(gate), 0, values[gate]);
  }
  return values;
}

}  // namespace relucc
