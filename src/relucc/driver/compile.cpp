#include "relucc/driver/compile.hpp"

#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/driver/refusal.hpp"
#include "relucc/gadgets/forecast.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/gadgets/paper/size.hpp"
#include "relucc/mapping/candidates.hpp"
#include "relucc/mapping/map.hpp"
#include "relucc/network/assemble.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/carry.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/passes/restore.hpp"

namespace relucc {
namespace {

LowerOptions lower_options(const CompileOptions& options, NumberFormat format) {
  const bool paper = options.gates == Gates::paper;
  const bool optimizes = !paper && options.optimize != Optimize::none;
  return {.format = format,
          .paper = paper,
          .shallow = optimizes && options.optimize == Optimize::depth,
          .merge = optimizes,
          .patchable = options.patchable,
          .layered = options.layout == Layout::mlp};
}

Network build_network(Circuit circuit, const CompileOptions& options, NumberFormat format,
                      bool recovers) {
  const LowerOptions lowering = lower_options(options, format);
  if (lowering.merge && !options.patchable) {
    return map_circuit(circuit, lowering, recovers);
  }
  Draft draft = lower(circuit, lowering);
  circuit = {};  // memory peaks in the next stage
  Network network = assemble(std::move(draft), {.format = format, .keep_dead = true});
  network.record.patchable = options.patchable;
  return network;
}

// Neurons that restore or copy an input then belong to its gate.
void attribute_inputs(Network& network, std::span<const Wire> inputs) {
  auto gate = network.record.steps.gate.begin();
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    gate = std::fill_n(gate, network.inputs[port].type.columns(),
                       static_cast<std::uint32_t>(inputs[port]));
  }
}

// The stages before the layout, for a flat circuit. Throws FormatError where the format is too
// narrow.
Network unlayered_network(Circuit circuit, const CompileOptions& options, NumberFormat format,
                          bool recovers = true) {
  // A refusal tries every format, and most need no gadget built to be ruled out.
  for (const Port& port : circuit.inputs()) {
    if (!range_is_exact(port.type.range(), format)) {
      throw FormatError(no_gate);
    }
  }
  const std::vector<Wire> inputs(circuit.input_wires().begin(), circuit.input_wires().end());
  Network network = build_network(std::move(circuit), options, format, recovers);
  attribute_inputs(network, inputs);
  return options.restore ? restore_inputs(network, format) : std::move(network);
}

Network run_stages(Circuit circuit, const CompileOptions& options, NumberFormat format) {
  Network network = unlayered_network(std::move(circuit), options, format);
  if (options.layout != Layout::mlp) {
    return network;
  }
  // Packing would blur the paper's constructions, and the wires that are to be patched.
  const bool packs = options.gates == Gates::lean && !options.patchable;
  return packs ? to_packed_layers(network, format).value() : to_layers(network, format);
}

// In a perceptron each layer costs a copy of all that crosses it. So the smallest may come from the
// network with the fewest layers, or from one without recovered words, or from the unmapped one.
// The likeliest is first, so that the copies of the others need only be counted.
Network smallest_network(Circuit circuit, const CompileOptions& options, NumberFormat format) {
  if (options.layout != Layout::mlp || options.optimize != Optimize::size ||
      options.gates == Gates::paper || options.patchable || !has_logic(circuit)) {
    return run_stages(std::move(circuit), options, format);
  }
  bool has_words = false;
  const auto layered = [&](Optimize goal, const std::optional<mapping::NetworkCost>& best,
                           bool recovers = true) {
    CompileOptions changed = options;
    changed.optimize = goal;
    gadgets::check_draft_size(circuit, lower_options(changed, format));
    const Network network = unlayered_network(circuit, changed, format, recovers);
    has_words = !network.record.words.circuit.empty();
    return to_packed_layers(network, format, best ? best->neurons : SIZE_MAX);
  };
  const auto shallow = [&](const auto& best) -> std::optional<Network> {
    try {
      return layered(Optimize::depth, best);
    } catch (const InputError&) {
      return std::nullopt;  // a refusal is to speak of the options that were given
    }
  };
  const auto mapped = [&](const auto& best) { return layered(Optimize::size, best); };
  const auto as_logic = [&](const auto& best) {
    return has_words || !best ? layered(Optimize::size, best, false) : std::nullopt;
  };
  const auto unmapped = [&](const auto& best) {
    return best ? layered(Optimize::none, best) : std::nullopt;
  };
  return mapping::best_network({{shallow},
                                {.build = mapped, .is_ceiling = true},
                                {.build = as_logic, .is_ceiling = true},
                                {.build = unmapped, .is_ceiling = true}},
                               false);
}

}  // namespace

Network compile(Circuit circuit, const CompileOptions& options) {
  const NumberFormat format =
      options.format.value_or(is_on_bits(circuit) ? NumberFormat::float32 : NumberFormat::float64);
  if (options.gates == Gates::paper) {
    gadgets::paper::check_size(circuit);
  }
  gadgets::check_draft_size(circuit, lower_options(options, format));
  circuit = flatten(std::move(circuit));
  std::string source = pack_circuit(circuit);
  try {
    Network network = smallest_network(std::move(circuit), options, format);
    network.record.source = std::move(source);
    return network;
  } catch (const FormatError& error) {
    const Circuit flat = unpack_circuit(source);
    refuse_format(flat, error.gate(), options.gates, format, [&](Gates gates, NumberFormat other) {
      CompileOptions changed = options;
      changed.gates = gates;
      static_cast<void>(run_stages(flat, changed, other));
    });
  }
}

}  // namespace relucc
