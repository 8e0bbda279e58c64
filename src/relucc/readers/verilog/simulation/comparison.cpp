#include "relucc/readers/verilog/simulation/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/readers/verilog/simulation/icarus.hpp"
#include "relucc/readers/verilog/simulation/stimulus.hpp"
#include "relucc/readers/verilog/unroll.hpp"

namespace relucc::verilog {
namespace {

Bench bench_for(const std::string& top, const Design& design, const Schedule& schedule,
                const ReadOptions& options) {
  Bench bench{.top = top,
              .inputs = ports_of(schedule.inputs),
              .outputs = ports_of(schedule.outputs),
              .steps_on_rising_edge = schedule.steps_on_rising_edge,
              .rows = choose_rows(design, schedule, fixed_inputs(schedule, options))};
  bench.steps = schedule.clock ? *options.steps : bench.rows.size();
  if (schedule.clock) {
    bench.clock = design.wire_of(*schedule.clock).id.substr(1);
  }
  for (const Net net : schedule.registers) {
    bench.state.insert(last_name(design.wire_of(net).id.substr(1)));
  }
  for (const auto& [id, ports] : schedule.memories) {
    if (!ports.writers.empty()) {
      bench.state.insert(last_name(id.substr(1)));
    }
  }
  return bench;
}

/// For each output column of each row, whether it depends on an x. Under `--unknown zero` that is
/// 0, where a simulator may take either branch of an `if`.
std::vector<bool> depends_on_x(const Design& design, const Schedule& schedule, const Bench& bench) {
  const RailMachine machine =
      make_rails(free_step(design, schedule), schedule.inputs.size(), schedule.outputs.size());
  const std::size_t steps = schedule.clock ? bench.steps : 1;
  const std::size_t width = machine.outputs.size();
  std::vector<bool> depends(bench.rows.size() * width);
  for (std::size_t first = 0; first < bench.rows.size(); first += 64 * steps) {
    const std::size_t lanes = std::min<std::size_t>((bench.rows.size() - first) / steps, 64);
    RailSimulator simulator(machine);
    for (const Bit unknown : machine.switches) {
      simulator.set(unknown, RailSimulator::every_lane);
    }
    for (std::size_t row = first; row < first + steps; ++row) {
      for (std::size_t k = 0; k < bench.rows[row].size(); ++k) {
        RailSimulator::Lanes ones = 0;
        for (std::size_t lane = lanes; lane-- > 0;) {
          ones = (2 * ones) + (bench.rows[row + (lane * steps)][k] == '1' ? 1 : 0);
        }
        simulator.set(machine.inputs[k], ones);
      }
      simulator.evaluate();
      for (std::size_t k = 0; k < lanes * width; ++k) {
        depends[((row + (k / width * steps)) * width) + (k % width)] =
            ((simulator[machine.outputs[k % width]] >> (k / width)) & 1U) != 0;
      }
      simulator.advance();
    }
  }
  return depends;
}

std::vector<double> columns_in(std::string_view bits) {
  std::vector<double> columns(bits.size());
  std::ranges::transform(bits, columns.begin(), [](char bit) { return bit == '1' ? 1 : 0; });
  return columns;
}

/// One batch of runs, with their columns one after another.
struct Runs {
  const Circuit& circuit;
  std::size_t steps;
  std::vector<double> inputs;
  std::vector<double> outputs;
  std::string simulated;

  /// The port that holds an output column of the batch, and its first column.
  [[nodiscard]] std::pair<std::size_t, std::size_t> port_holding(std::size_t column) const {
    std::size_t first = column - (column % column_count(circuit.outputs()));
    std::size_t port = 0;
    while (first + circuit.outputs()[port].type.columns() <= column) {
      first += circuit.outputs()[port++].type.columns();
    }
    return {port, first};
  }

  [[nodiscard]] std::string difference(std::size_t column) const {
    constexpr std::size_t longest = 400;
    const auto [port, first] = port_holding(column);
    const std::string& name = circuit.outputs()[port].name;
    const Type& type = circuit.outputs()[port].type;
    const std::string bits = simulated.substr(first, type.columns());
    // Later steps' inputs cannot matter.
    const std::size_t step = port / (circuit.outputs().size() / steps);
    const auto ports =
        std::span(circuit.inputs()).first(circuit.inputs().size() / steps * (step + 1));
    const std::size_t run = column / column_count(circuit.outputs());
    const std::string given = format_assignments(
        ports,
        std::span(inputs).subspan(run * column_count(circuit.inputs()), column_count(ports)));
    return fmt::format("Icarus Verilog gives {} = {}, but the circuit gives {}{}{}{}",
                       in_quotes(name),
                       bits.find_first_of("xz") == std::string::npos
                           ? format_value(type, columns_in(bits))
                           : "'b" + std::string(bits.rbegin(), bits.rend()),
                       format_value(type, std::span(outputs).subspan(first, type.columns())),
                       given.empty() ? "" : ", for ", given.substr(0, longest),
                       given.size() > longest ? "..." : "");
  }
};

}  // namespace

Comparison compare_with_icarus(const Workspace& workspace, const std::string& top,
                               const Design& design, const Schedule& schedule,
                               const Circuit& circuit, const ReadOptions& options) {
  using Outcome = Comparison::Outcome;
  if (!has_icarus()) {
    return {Outcome::unchecked, "Icarus Verilog is not installed"};
  }
  const Bench bench = bench_for(top, design, schedule, options);
  Runs runs{circuit, options.steps.value_or(1)};
  try {
    runs.simulated = fmt::to_string(fmt::join(simulate(workspace, bench), ""));
  } catch (const InputError& error) {
    return {Outcome::unchecked, fmt::format("Icarus Verilog could not run it ({})", error.what())};
  }
  runs.inputs = columns_in(fmt::to_string(fmt::join(bench.rows, "")));
  runs.outputs = interpret(circuit, runs.inputs, bench.rows.size() / runs.steps);
  const std::vector<bool> is_open = options.unknown == Unknowns::zero
                                        ? depends_on_x(design, schedule, bench)
                                        : std::vector<bool>(runs.outputs.size());
  Comparison comparison;
  for (std::size_t column = 0; column < runs.outputs.size(); ++column) {
    const char bit = runs.simulated[column];
    if (is_open[column]) {
      continue;
    }
    if (bit == (runs.outputs[column] == 0 ? '1' : '0')) {
      return {Outcome::differs, runs.difference(column)};
    }
    if (bit == '0' || bit == '1') {
      comparison.outcome = Outcome::agrees;
    } else if (comparison.remark.empty()) {
      comparison.remark = runs.difference(column);
    }
  }
  if (comparison.outcome == Outcome::unchecked && comparison.remark.empty()) {
    comparison.remark = "every output depends on an x";
  }
  return comparison;
}

}  // namespace relucc::verilog
