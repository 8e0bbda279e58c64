#include "relucc/circuit/surgery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/gzip.hpp"
#include "relucc/readers/read.hpp"

namespace relucc::cli {
namespace {

// One --at or --every.
struct GraftRequest {
  std::string target;
  Circuit::Subcircuit body;
};

std::vector<GraftRequest> read_requests(const Arguments& arguments, std::string_view option,
                                        std::string_view target) {
  std::vector<GraftRequest> requests;
  for (const std::string& text : arguments.texts(option)) {
    const std::size_t mark = text.find('=');
    if (mark == 0 || mark == std::string::npos || mark + 1 == text.size()) {
      throw InputError(fmt::format("{} takes {}=FILE, not {}", option, target, in_quotes(text)));
    }
    const std::filesystem::path file = text.substr(mark + 1);
    const std::filesystem::path name = without_gz(file.native());
    requests.push_back(
        {text.substr(0, mark),
         {as_utf8(name.stem().string()), std::make_shared<const Circuit>(read_circuit(file))}});
  }
  return requests;
}

// By the wire's own name, else as an output, else as printed circuits call an unnamed wire.
std::optional<Wire> find_named_wire(const Circuit& circuit, std::span<const std::string> names,
                                    std::string_view name) {
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    return wire_at(static_cast<std::size_t>(found - names.begin()));
  }
  const std::vector<Port>& ports = circuit.outputs();
  if (const auto found = std::ranges::find(ports, name, &Port::name); found != ports.end()) {
    return circuit.output_wires()[static_cast<std::size_t>(found - ports.begin())];
  }
  const std::optional<double> number =
      name.starts_with('%') ? parse_exact(name.substr(1)) : std::nullopt;
  const Range wires{0, static_cast<double>(circuit.size()) - 1, 0};
  return number && wires.contains(*number)
             ? std::optional(wire_at(static_cast<std::size_t>(*number)))
             : std::nullopt;
}

void add_named(const Circuit& circuit, const std::vector<GraftRequest>& requests,
               std::vector<Replacement>& replacements) {
  const std::vector<std::string> names = distinct_names(circuit);
  for (const auto& [name, body] : requests) {
    const std::optional<Wire> wire = find_named_wire(circuit, names, name);
    if (!wire) {
      throw InputError(fmt::format(
          "no wire or output is named {}{}", in_quotes(name),
          circuit.subcircuits().empty() ? "" : "; to reach into a subcircuit, add --flatten"));
    }
    replacements.push_back({*wire, body});
  }
}

void add_every(const Circuit& circuit, const GraftRequest& request,
               std::vector<Replacement>& replacements) {
  const std::optional<GateKind> kind = find_gate(request.target);
  if (!kind) {
    throw InputError(fmt::format("{} is not a gate; `relucc gates --list` shows them all",
                                 in_quotes(request.target)));
  }
  const std::size_t before = replacements.size();
  for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
    if (circuit.kind(wire_at(gate)) == kind) {
      replacements.push_back({wire_at(gate), request.body});
    }
  }
  const bool has_more = !circuit.subcircuits().empty();
  if (replacements.size() == before) {
    throw InputError(fmt::format("there is no {} gate{}", request.target,
                                 has_more ? " outside its subcircuits; add --flatten" : ""));
  }
  if (has_more) {
    note(fmt::format("note: without --flatten, any {} in a subcircuit stays", request.target));
  }
}

Status run_surgery(const Arguments& arguments) {
  const std::string output = checked_output(arguments, FileKind::circuit);
  const std::vector<GraftRequest> named = read_requests(arguments, "--at", "WIRE");
  const std::vector<GraftRequest> every = read_requests(arguments, "--every", "GATE");
  if (named.empty() && every.empty()) {
    throw InputError("say what to replace, with --at WIRE=FILE or --every GATE=FILE");
  }
  Circuit circuit = read_source(arguments);
  std::vector<Replacement> replacements;
  try {
    if (arguments.has("--flatten")) {
      circuit = flatten(std::move(circuit));
    }
    add_named(circuit, named, replacements);
    for (const GraftRequest& request : every) {
      add_every(circuit, request, replacements);
    }
    circuit = replace_gates(circuit, replacements);
  } catch (const InputError& error) {
    throw InputError({arguments.texts("SOURCE").front()}, error.what());
  }
  if (!arguments.has("--output")) {
    print(print_circuit(circuit));
    return Status::done;
  }
  write_file(output, print_circuit(circuit));
  print_summary(arguments,
                fmt::format("{}: {} replaced", output, counted(replacements.size(), "gate")));
  return Status::done;
}

}  // namespace

Command surgery_command() {
  std::vector<Option> options = source_options();
  options.insert(options.begin() + 1,
                 {{"--at", "Replace the gate that gives this wire or output; may be repeated",
                   Takes::many, false, "WIRE=FILE"},
                  {"--every", "Replace every gate of this kind; may be repeated", Takes::many,
                   false, "GATE=FILE"},
                  {"--flatten", "Expand subcircuits first; their wires are then named CALL/WIRE",
                   Takes::nothing},
                  {"-o,--output", "The circuit to write; left out, standard output", Takes::one,
                   false, "OUT.circ"}});
  return {
      "surgery", "Replace gates of a circuit by circuits or ReLU networks of your own",
      "A gate's operands feed the inputs of FILE in order. The replacement must take all their\n"
      "values, and give only values of the gate's type; it may compute another function.\n"
      "Example: relucc surgery adder.circ --every xor=my_xor.circ -o changed.circ",
      std::move(options), run_surgery};
}

}  // namespace relucc::cli
