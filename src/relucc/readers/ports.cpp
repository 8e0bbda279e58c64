#include "relucc/readers/ports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/circuit/builder.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/core/text.hpp"

namespace relucc {
namespace {

/// How many of `names` form a run a[0], a[1], ...; 1 where they start none.
std::size_t run_length(std::span<const std::string_view> names) {
  if (names[0].size() <= 3 || !names[0].ends_with("[0]")) {
    return 1;
  }
  const std::string_view stem = names[0].substr(0, names[0].size() - 3);
  std::size_t length = 1;
  while (length < names.size() && names[length] == fmt::format("{}[{}]", stem, length)) {
    ++length;
  }
  return length;
}

}  // namespace

std::vector<Port> merge_columns(std::span<const std::string_view> names, char prefix) {
  std::vector<Port> ports;
  for (std::size_t column = 0; column < names.size(); column += ports.back().type.columns()) {
    report_turn("naming ports", ports.size(), 0);
    const std::size_t width = run_length(names.subspan(column));
    const std::string_view name =
        names[column].substr(0, names[column].size() - (width > 1 ? 3 : 0));
    ports.push_back({name.empty() ? fmt::format("{}{}", prefix, column) : std::string(name),
                     Type::bits(width)});
  }
  if (!std::ranges::all_of(names, &std::string_view::empty)) {
    // The builder would mark repeats too, but after "@t", in which a name must end.
    NameSet taken;
    for (Port& port : ports) {
      port.name = taken.take(as_utf8(port.name));
    }
  }
  return ports;
}

std::vector<Port> numbered_ports(std::size_t columns, char prefix) {
  return merge_columns(std::vector<std::string_view>(columns), prefix);
}

std::string step_suffix(const std::optional<std::size_t>& steps, std::size_t step) {
  return steps ? fmt::format("@{}", step) : std::string();
}

void check_unrolling(std::string_view file, std::size_t steps, const StepSize& size) {
  const auto check = [&](std::size_t each, std::size_t most, std::string_view what) {
    if (each > most / steps) {
      throw InputError({file}, steps == 1
                                   ? fmt::format("{} {} pass the limit of {}", each, what, most)
                                   : fmt::format("--steps {} with {} {} a step passes the limit of "
                                                 "{} {}",
                                                 steps, each, what, most, what));
    }
  };
  check(std::max<std::size_t>(size.gates, 1), limits::gates, "gates");
  check(size.operands, limits::operands, "operands");
  check(size.columns, limits::columns, "columns");
}

std::string needs_steps(std::string_view state) {
  return fmt::format(
      "the circuit is sequential ({}); give --steps T to unroll it for T clock steps", state);
}

Circuit repeat_steps(Circuit circuit, std::string_view file,
                     const std::optional<std::size_t>& steps) {
  if (!steps) {
    return circuit;
  }
  const std::vector<Port> inputs = circuit.inputs();
  const std::vector<Port> outputs = circuit.outputs();
  check_unrolling(file, *steps,
                  {circuit.size(), 0, std::max(column_count(inputs), column_count(outputs))});
  CircuitBuilder builder;
  const SubcircuitId body = builder.define("step", std::move(circuit));
  for (std::size_t step = 0; step < *steps; ++step) {
    report_turn("unrolling", step, *steps);
    const std::string suffix = step_suffix(steps, step);
    std::vector<Wire> operands;
    operands.reserve(inputs.size());
    for (const Port& port : inputs) {
      operands.push_back(builder.input(port.name + suffix, port.type, port.is_signed));
    }
    const std::vector<Wire> results = builder.call(body, operands);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      builder.output(outputs[k].name + suffix, results[k], outputs[k].is_signed);
    }
  }
  return std::move(builder).finish();
}

}  // namespace relucc
