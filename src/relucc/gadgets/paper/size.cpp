#include "relucc/gadgets/paper/size.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "relucc/circuit/copy.hpp"
#include "relucc/circuit/flat_size.hpp"
#include "relucc/circuit/properties.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/gadgets/paper/construction.hpp"
#include "relucc/gadgets/paper/lemmas.hpp"

// Recursion here follows the nesting of subcircuits, which limits::nesting bounds.

namespace relucc::gadgets::paper {
namespace {

// What --gates lean would do with a gate of that kind in the circuit `top`.
std::string_view lean_way(const Circuit& top, GateKind kind) {
  if (flattening_obstacle(top)) {
    return "cannot expand that many copies of subcircuits either";
  }
  switch (kind) {
    case GateKind::floor:
    case GateKind::ceil:
    case GateKind::whole:
    case GateKind::fraction:
    case GateKind::encode:
      return "takes a few neurons for each bit, not for each value";
    case GateKind::table:
      return "takes about the square root of the table's size";
    case GateKind::forall:
    case GateKind::exists:
      return "simplifies the copies and shares what they have in common";
    default:
      return "builds it far smaller";
  }
}

std::string approximately(double count) {
  if (std::isinf(count)) {
    return "more than 1e308";
  }
  return count < 1e12 ? fmt::format("about {:.0f}", count) : fmt::format("about {:.2g}", count);
}

class Sizer {
 public:
  explicit Sizer(const Circuit& top) : top_(&top) {}

  double circuit_neurons(const Circuit& circuit) {
    if (const auto found = known_.find(&circuit); found != known_.end()) {
      return found->second;
    }
    double total = 0;
    std::set<std::vector<Wire>> encoded;
    for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
      const Wire wire = wire_at(gate);
      const std::span<const Wire> operands = circuit.operands(wire);
      if (circuit.kind(wire) != GateKind::table ||
          encoded.emplace(operands.begin(), operands.end()).second) {
        total += checked_neurons(circuit, wire);
      }
    }
    return known_[&circuit] = total;
  }

 private:
  double gate_neurons(const Circuit& circuit, Wire wire) {
    if (has(circuit.kind(wire), property::names_subcircuit)) {
      const Circuit& body = *circuit.callee(wire).circuit;
      if (circuit.kind(wire) == GateKind::call) {
        return circuit_neurons(body);
      }
      const double copies = body.inputs()[0].type.value_count();
      return copies * (circuit_neurons(body) + 1) + minimum_neurons(copies);
    }
    const auto types =
        list_of(circuit.operands(wire), [&](Wire read) { return circuit.type(read); });
    return construction(circuit.gate(wire), types).value_or(Construction()).neurons;
  }

  double checked_neurons(const Circuit& circuit, Wire wire) {
    const double neurons = gate_neurons(circuit, wire);
    if (neurons > most_gate_neurons && circuit.kind(wire) != GateKind::call) {
      throw InputError(fmt::format(
          "{} would take {} neurons under --gates paper, whose limit for one gate is {:.0f}; "
          "--gates lean {}",
          describe_gate(circuit, wire), approximately(neurons), most_gate_neurons,
          lean_way(*top_, circuit.kind(wire))));
    }
    return neurons;
  }

  const Circuit* top_;
  std::unordered_map<const Circuit*, double> known_;
};

}  // namespace

double check_size(const Circuit& circuit) {
  const double neurons = Sizer(circuit).circuit_neurons(circuit);
  if (neurons > static_cast<double>(limits::neurons)) {
    throw InputError(
        fmt::format("the circuit would take {} neurons under --gates paper, and the limit is {}; "
                    "--gates lean {}",
                    approximately(neurons), limits::neurons, lean_way(circuit, GateKind::call)));
  }
  return neurons;
}

}  // namespace relucc::gadgets::paper
