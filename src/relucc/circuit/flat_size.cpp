#include "relucc/circuit/flat_size.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <unordered_map>

#include "relucc/circuit/copy.hpp"
#include "relucc/circuit/properties.hpp"
#include "relucc/core/limits.hpp"

// Recursion here follows the nesting of subcircuits, which limits::nesting bounds.

namespace relucc {
namespace {

// Each copy of a quantifier's body costs a scope's name as well as its gates.
constexpr double most_quantified_gates = 2e7;

struct FlatSize {
  double gates = 0;
  bool quantifies = false;
  Wire largest = {};
  /// Operands, parameters and columns, of the gates that flattening copies as they are.
  std::array<double, 3> parts = {};
};

constexpr std::array<std::string_view, 3> part_names{"operands", "parameters",
                                                     "bits in all its wires"};

FlatSize flat_size(const Circuit& circuit, std::unordered_map<const Circuit*, FlatSize>& known) {
  if (const auto found = known.find(&circuit); found != known.end()) {
    return found->second;
  }
  FlatSize size{static_cast<double>(circuit.size())};
  double most = 0;
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    if (const Wire wire = wire_at(gate); has(circuit.kind(wire), property::names_subcircuit)) {
      const Circuit& body = *circuit.callee(wire).circuit;
      const bool is_call = circuit.kind(wire) == GateKind::call;
      const FlatSize inner = flat_size(body, known);
      const double copies = is_call ? 1 : body.inputs()[0].type.value_count();
      const double gates = inner.gates * copies;
      for (std::size_t part = 0; part < size.parts.size(); ++part) {
        size.parts[part] += copies * inner.parts[part];
      }
      size.parts[2] += static_cast<double>(circuit.type(wire).columns());
      size.gates += gates;
      size.quantifies = size.quantifies || inner.quantifies || !is_call;
      size.largest = gates > most ? wire : size.largest;
      most = std::max(most, gates);
    } else if (circuit.kind(wire) != GateKind::input && circuit.kind(wire) != GateKind::result) {
      size.parts[0] += static_cast<double>(circuit.operands(wire).size());
      size.parts[1] += static_cast<double>(circuit.parameters(wire).size());
      size.parts[2] += static_cast<double>(circuit.type(wire).columns());
    }
  }
  return known[&circuit] = size;
}

}  // namespace

std::optional<std::string> flattening_obstacle(const Circuit& circuit) {
  std::unordered_map<const Circuit*, FlatSize> known;
  const FlatSize size = flat_size(circuit, known);
  const double limit = size.quantifies ? most_quantified_gates : static_cast<double>(limits::gates);
  if (size.gates <= limit) {
    for (std::size_t part = 0; part < size.parts.size(); ++part) {
      if (size.parts[part] > static_cast<double>(limits::operands)) {
        return fmt::format("once expanded it would have {:.3g} {}, and the limit is {}",
                           size.parts[part], part_names[part], limits::operands);
      }
    }
    return std::nullopt;
  }
  return fmt::format(
      "expanding its {} would take {} gates, and the limit is {:.0f}; the largest is {}",
      size.quantifies ? "quantifiers, a copy for each value," : "subcircuits",
      std::isinf(size.gates) ? "more than 1e308" : fmt::format("{:.3g}", size.gates), limit,
      describe_gate(circuit, size.largest));
}

}  // namespace relucc
