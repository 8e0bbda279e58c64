// The commands that make one network from another: patch and scramble.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/network/file.hpp"
#include "relucc/passes/layer.hpp"
#include "relucc/passes/patch.hpp"
#include "relucc/passes/scramble.hpp"

namespace relucc::cli {
namespace {

Status run_patch(const Arguments& arguments) {
  checked_output(arguments, FileKind::network);
  const std::string circuit = checked_output(arguments, FileKind::circuit, "--circuit");
  Network network = patch_network(read_network(arguments), arguments.texts("WIRES"));
  if (arguments.text("--layout") == "mlp") {
    network = to_layers(network);
  }
  if (arguments.has("--circuit")) {
    write_file(circuit, print_circuit(unpack_circuit(network.record.source, network.inputs,
                                                     network.outputs)));
  }
  write_network(network, arguments);
  return Status::done;
}

ScrambleOptions read_scramble_options(const Arguments& arguments) {
  ScrambleOptions options;
  options.seed = arguments.count("--seed");
  if (arguments.has("--dtype")) {
    options.format = parse_number_format(arguments.text("--dtype"));
  }
  const double rescale = arguments.number("--rescale", options.rescale);
  if (!Range{0, most_rescale, 0}.contains(rescale)) {
    throw InputError(fmt::format("--rescale must be a whole number from 0 to {}, not {}",
                                 most_rescale, rescale));
  }
  options.rescale = static_cast<int>(rescale);
  options.split = arguments.number("--split", options.split);
  options.decoys = arguments.number("--decoys", options.decoys);
  options.off_kink = arguments.has("--off-kink");
  return options;
}

Status run_scramble(const Arguments& arguments) {
  checked_output(arguments, FileKind::network);
  const ScrambleOptions options = read_scramble_options(arguments);
  const Network network = read_network(arguments);
  const Network scrambled = scramble(network, options);
  write_network(scrambled, arguments);

  std::vector<std::string_view> lost;
  for (const NumberFormat format : exact_formats(network)) {
    if (!options.format && !is_exact_in(scrambled, format)) {
      lost.push_back(to_string(format));
    }
  }
  if (!lost.empty()) {
    note(fmt::format("note: it is no longer exact in {}; --dtype names a format to keep",
                     fmt::join(lost, ", ")));
  }
  return Status::done;
}

}  // namespace

Command patch_command() {
  return {"patch",
          "Force wires to values, in a network compiled with --patchable",
          "The result equals the circuit with those wires forced. `relucc trace` lists the wires.\n"
          "Example: relucc patch adder.safetensors carry1=0 -o patched.safetensors",
          {network_option(),
           {"WIRES", "NAME=VALUE for each wire to force", Takes::many, true},
           output_option("The network file to write", ".patched.safetensors"),
           {"--circuit", "Also write the circuit with those wires forced", Takes::one, false,
            "OUT.circ"},
           {"--layout",
            "Keep every neuron's number (default), or make a strict multilayer perceptron anew",
            Takes::one,
            false,
            "",
            {"dag", "mlp"}}},
          run_patch};
}

Command scramble_command() {
  return {
      "scramble",
      "Disguise a network's structure, keeping its function and its answer key",
      "Depth and layout are kept. The file still holds its circuit and key, so hand out a dense\n"
      "ONNX export as the puzzle. That has the key's neurons if the layout is mlp.\n"
      "Example: relucc scramble adder.safetensors --seed 7 --off-kink -o puzzle.safetensors",
      {network_option(),
       output_option("The network file to write", ".scrambled.safetensors"),
       {"--seed", "The same seed gives the same bytes (default 0)", Takes::one, false, "N"},
       {"--dtype", "The number format to stay exact in; by default the floating-point ones",
        Takes::one, false, "FORMAT"},
       {"--rescale", "Multiply neurons by powers of two from 2^-E to 2^E (default 3)", Takes::one,
        false, "E"},
       {"--split", "The share of neurons that become two (default 0.25)", Takes::one, false,
        "SHARE"},
       {"--decoys", "Decoys to add, as a share of the neurons (default 0.25)", Takes::one, false,
        "SHARE"},
       {"--off-kink", "Keep pre-activations away from zero, so that gradients are defined",
        Takes::nothing}},
      run_scramble};
}

}  // namespace relucc::cli
