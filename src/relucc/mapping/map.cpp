// Mapping works from estimates, so the choices that change a whole network are made by building it
// each way.

#include "relucc/mapping/map.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "relucc/core/observer.hpp"
#include "relucc/mapping/candidates.hpp"
#include "relucc/mapping/gates.hpp"
#include "relucc/mapping/rewriting.hpp"
#include "relucc/mapping/tables/tables.hpp"
#include "relucc/mapping/words/recover.hpp"
#include "relucc/network/assemble.hpp"

namespace relucc {
namespace mapping {
namespace {

const Circuit* plan_for(const Circuit& circuit, Wire wire, TablePlanner& planner) {
  const auto is_bits = [&](Wire other) { return circuit.type(other).is_bits(); };
  const bool is_table_of_bits = circuit.kind(wire) == GateKind::table && is_bits(wire) &&
                                std::ranges::all_of(circuit.operands(wire), is_bits);
  const ProgressTurns trials("planning tables", 1);  // their mapping is not the circuit's
  return is_table_of_bits ? planner.plan(circuit.parameters(wire), circuit.type(wire).columns())
                          : nullptr;
}

Network map_with_plans(const Circuit& circuit, const LowerOptions& options,
                       Shortcuts shortcuts = {}) {
  TablePlanner planner(options);
  std::size_t gate = 0;
  while (gate < circuit.size() && plan_for(circuit, wire_at(gate), planner) == nullptr) {
    ++gate;
  }
  if (gate == circuit.size()) {
    return map_gates(circuit, options, shortcuts);
  }
  Rewriting rewriting(circuit);
  for (gate = 0; gate < circuit.size(); ++gate) {
    const Wire wire = wire_at(gate);
    if (const Circuit* plan = plan_for(circuit, wire, planner)) {
      rewriting.replace(
          wire, apply_plan(rewriting.builder(), *plan, rewriting.images(circuit.operands(wire))));
    } else {
      rewriting.copy(wire);
    }
  }
  return std::move(rewriting).map(options);
}

/// The network of a small netlist's truth table, which owes nothing to how its gates were written.
std::optional<Network> map_collapsed(const Circuit& circuit, const LowerOptions& options) {
  const std::optional<std::vector<double>> values = tabulate_netlist(circuit);
  if (!values) {
    return std::nullopt;
  }
  Rewriting rewriting(circuit);
  std::ranges::for_each(circuit.input_wires(), [&](Wire wire) { rewriting.copy(wire); });
  CircuitBuilder& builder = rewriting.builder();
  const std::vector<Wire> inputs = rewriting.images(circuit.input_wires());
  const std::size_t width = column_count(circuit.outputs());
  TablePlanner planner(options);
  const Circuit* plan = planner.plan(*values, width);
  const Wire table = plan != nullptr
                         ? apply_plan(builder, *plan, inputs)
                         : builder.gate(GateKind::table, inputs, *values, Type::bits(width));
  for (double first = 0; const Wire wire : circuit.output_wires()) {
    const auto columns = static_cast<double>(circuit.type(wire).columns());
    if (circuit.kind(wire) != GateKind::input) {
      rewriting.replace(wire, builder.gate(GateKind::slice, {table}, {first, columns}));
    }
    first += columns;
  }
  return std::move(rewriting).map(options);
}

/// In gates. Beyond this there is time for recovery and for one mapping, and no more. Depth would
/// need several, since no forecast says which way is the shallowest.
constexpr std::size_t large_source = 300'000;

/// Whether the forecast is of a saving of a twentieth.
bool saves(const std::optional<RecoveredWords>& words, std::size_t whole) {
  return words && 20 * words->saving > static_cast<float>(whole);
}

Network map_recovered(const RecoveredWords& words, std::size_t source_gates,
                      const LowerOptions& options) try {
  Network network = map_with_plans(words.circuit, options,
                                   {.trusts_plan = true, .maps_once = source_gates > large_source});
  words.relabel(network.record);
  return network;
} catch (const FormatError& error) {
  throw FormatError(error.gate() == no_gate ? no_gate : words.origins[error.gate()]);
}

Draft plain_draft(const Circuit& circuit, const LowerOptions& options) {
  return lower(circuit,
               {.format = options.format, .shallow = options.shallow, .layered = options.layered});
}

/// The goal of one gadget a gate, or less. Assembling that network would take more memory.
std::size_t plain_bound(const Circuit& circuit, const LowerOptions& options) try {
  const Draft draft = plain_draft(circuit, options);
  if (!options.shallow) {
    return static_cast<std::size_t>(std::ranges::count(draft.steps().kind, StepKind::relu));
  }
  std::uint32_t depth = 0;
  for (std::uint32_t step = 0; step < draft.steps().size(); ++step) {
    depth = std::max(depth, draft.layer(Affine::of(step)));
  }
  return depth;
} catch (const FormatError&) {
  return 0;
}

}  // namespace
}  // namespace mapping

bool has_logic(const Circuit& circuit) {
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    if (circuit.type(wire_at(gate)).is_bits() && circuit.kind(wire_at(gate)) != GateKind::input) {
      return true;
    }
  }
  return false;
}

Network map_circuit(const Circuit& circuit, const LowerOptions& options, bool recovers) {
  using namespace mapping;  // NOLINT(google-build-using-namespace)
  if (!has_logic(circuit)) {
    return map_gates(circuit, options);
  }
  const std::size_t bound = plain_bound(circuit, options);
  const std::optional<RecoveredWords> words =
      recovers && (!options.shallow || circuit.size() <= large_source)
          ? recover_words(circuit, options.format)
          : std::nullopt;
  // A large circuit is mapped both ways only if the forecast leaves the outcome in doubt.
  const bool is_sure = !options.shallow && circuit.size() > 20'000 && saves(words, circuit.size());
  const auto mapped = [&](const auto& best) {
    return is_sure && best ? std::nullopt : std::optional(map_with_plans(circuit, options));
  };
  // Sums lose many labels and the narrow formats, which a small saving is not worth.
  bool parting_may_pay = false;
  const auto map_if_saving = [&](const auto& found, const auto& best) -> std::optional<Network> {
    if (!saves(found, best ? best->neurons : 0)) {
      return std::nullopt;
    }
    Network network = map_recovered(*found, circuit.size(), options);
    // Parting the limbs takes about three times the neurons, so it is for sums that would be lost,
    // and that are half of the network.
    parting_may_pay = options.shallow && best && count(network).depth > best->goal &&
                      saves(found, 10 * best->neurons);
    return network;
  };
  const auto recovered = [&](const auto& best) { return map_if_saving(words, best); };
  const auto summed = [&](const auto& best) {
    return options.shallow && words && words->has_choices
               ? map_if_saving(recover_words(circuit, options.format, Recovery::sums), best)
               : std::nullopt;
  };
  const auto parted = [&](const auto& /*best*/) {
    const std::optional<RecoveredWords> sums =
        parting_may_pay ? recover_words(circuit, options.format, Recovery::shallow_sums)
                        : std::nullopt;
    return sums ? std::optional(map_recovered(*sums, circuit.size(), options)) : std::nullopt;
  };
  const auto collapsed = [&](const auto& best) {
    return best && best->neurons > 3 ? map_collapsed(circuit, options) : std::nullopt;
  };
  const auto plain = [&](const auto& best) -> std::optional<Network> {
    if (best && best->goal <= bound) {
      return std::nullopt;
    }
    return assemble(plain_draft(circuit, options), {.format = options.format});
  };
  Candidate first{mapped};
  Candidate second{recovered};
  if (is_sure) {
    std::swap(first, second);
  }
  return best_network(
      {first, second, {summed}, {parted}, {collapsed}, {.build = plain, .is_ceiling = true}},
      options.shallow);
}

}  // namespace relucc
