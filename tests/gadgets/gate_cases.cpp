#include "gadgets/gate_cases.hpp"

#include <random>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/core/assignments.hpp"

namespace relucc::testing {
namespace {

double entry_count(const std::vector<Type>& operands) {
  double entries = 1;
  for (const Type& operand : operands) {
    entries *= operand.value_count();
  }
  return entries;
}

std::vector<double> random_entries(const std::vector<Type>& operands, const Type& type) {
  std::mt19937_64 random(operands.size());
  std::vector<double> values;
  for (auto left = static_cast<std::size_t>(entry_count(operands)); left > 0; --left) {
    const std::vector<double> value =
        value_at_rank(type, random() % static_cast<std::uint64_t>(type.value_count()));
    values.insert(values.end(), value.begin(), value.end());
  }
  return values;
}

std::vector<std::optional<Type>> result_types(GateKind kind, const std::vector<Type>& operands) {
  if (kind == GateKind::constant || (kind == GateKind::table && entry_count(operands) > 1024)) {
    return {};
  }
  if (kind != GateKind::table && kind != GateKind::convert) {
    return {std::nullopt};
  }
  return {Type::bit(),    Type::bits(3),    Type::bits(9),
          Type::fixed(1), Type::num(-3, 5), Type::num(0.75, 2.25, 2)};
}

}  // namespace

Circuit lone_gate(std::string_view name, const std::vector<Type>& operands,
                  const std::vector<double>& parameters, const std::optional<Type>& type) {
  CircuitBuilder builder;
  std::vector<Wire> inputs;
  inputs.reserve(operands.size());
  for (const Type& operand : operands) {
    inputs.push_back(builder.input("x" + std::to_string(inputs.size()), operand));
  }
  const GateKind kind = find_gate(name).value_or(GateKind::input);
  const bool draws = kind == GateKind::table && parameters.empty() && type.has_value();
  const Wire result =
      builder.gate(kind, inputs, draws ? random_entries(operands, *type) : parameters, type);
  builder.set_name(result, "y");
  builder.output("y", result);
  return std::move(builder).finish();
}

std::vector<Circuit> gates_on(const std::vector<Type>& operands) {
  const std::vector<std::vector<double>> choices{{},
                                                 {1},
                                                 {6},
                                                 {-0.375},
                                                 {-1e9},
                                                 {0, 1},
                                                 {1, 1},
                                                 {1, 2},
                                                 {-1.5, 1},
                                                 {-0.125, 0.125},
                                                 {-1e9, 2},
                                                 {2, -1, 3},
                                                 {0.5, -3, 0.25}};
  std::vector<Circuit> circuits;
  for (const GateDefinition& row : gate_definitions()) {
    for (const std::optional<Type>& type : result_types(row.kind, operands)) {
      for (const std::vector<double>& parameters : choices) {
        try {
          if (row.infer != nullptr && (parameters.empty() || !type)) {
            circuits.push_back(lone_gate(row.name, operands, parameters, type));
          }
        } catch (const InputError&) {
          continue;
        }
      }
    }
  }
  return circuits;
}

Circuit with_constant(const Circuit& circuit, std::size_t input, std::size_t rank) {
  const Port& port = circuit.inputs()[input];
  const std::vector<std::string> assignment{
      port.name + "=" + format_value(port.type, value_at_rank(port.type, rank))};
  return fix_inputs(circuit, assignment);
}

}  // namespace relucc::testing
