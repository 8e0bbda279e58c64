#include "cli/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/imported.hpp"
#include "cli/outputs.hpp"
#include "cli/programs.hpp"
#include "relucc/algorithms/machine_text.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/lines.hpp"
#include "relucc/network/cell.hpp"
#include "relucc/network/file.hpp"
#include "relucc/readers/read.hpp"
#include "relucc/readers/verilog/front/file_list.hpp"

namespace relucc::cli {

std::vector<Option> source_options() {
  return {
      {"SOURCE",
       "The circuit, or FILE.py:FUNCTION; Verilog may have several files, or a .f list of them",
       Takes::many, true},
      {"--steps", "Unroll a circuit with state for T clock steps, instead of making a cell",
       Takes::one, false, "T"},
      {"--top", "The top module or model", Takes::one, false, "MODULE"},
      {"--param", "Set a parameter of the top Verilog module; may be repeated", Takes::many, false,
       "NAME=VALUE"},
      {"-I", "Look for Verilog's `include files in this folder too; may be repeated", Takes::many,
       false, "FOLDER"},
      {"-D", "Define a Verilog macro; may be repeated", Takes::many, false, "NAME[=VALUE]"},
      {"-f", "May stand before a .f file list, as it does for a simulator", Takes::nothing},
      {"--unknown",
       "What to do if Verilog's x or z can reach an output (default refuse)",
       Takes::one,
       false,
       "",
       {"refuse", "zero"}},
      {"--simulate", "Check the reading of Verilog against Icarus Verilog", Takes::nothing},
      {"--fix", "Make an input a constant in every step, such as a key; may be repeated",
       Takes::many, false, "NAME=VALUE"},
  };
}

Circuit read_source(const Arguments& arguments, const std::string* bytes) {
  const std::vector<std::string> files = arguments.texts("SOURCE");
  ReadOptions options;
  if (arguments.has("--steps")) {
    options.steps = arguments.count("--steps", 0, 1);
  }
  options.top = arguments.text("--top");
  options.more_files.assign(files.begin() + 1, files.end());
  options.parameters = arguments.texts("--param");
  options.warn = [](const std::string& doubt) { note("note: " + doubt); };
  options.fixed = arguments.texts("--fix");
  const std::vector<std::string> folders = arguments.texts("-I");
  options.include_folders.assign(folders.begin(), folders.end());
  options.defines = arguments.texts("-D");
  options.unknown = arguments.text("--unknown") == "zero" ? Unknowns::zero : Unknowns::refuse;
  options.simulate = arguments.has("--simulate");
  const bool has_list = std::ranges::any_of(files, verilog::is_file_list);
  if (arguments.has("-f") && !has_list) {
    throw InputError("-f: the name of a file list must end in .f");
  }
  if (names_program(files.front())) {
    return read_circuit_bytes(read_program(files.front()).circuit, files.front() + ".circ",
                              options);
  }
  return bytes == nullptr || has_list ? read_circuit(files.front(), options)
                                      : read_circuit_bytes(*bytes, files.front(), options);
}

TuringMachine read_machine(const std::string& given) {
  std::error_code ignored;
  const bool is_notation = !given.empty() && (is_digit(given[0]) || given[0] == '-') &&
                           given.find_first_of("./") == std::string::npos &&
                           !std::filesystem::exists(given, ignored);
  return is_notation ? parse_turing_machine(given, "MACHINE")
                     : parse_turing_machine(read_file(given), given);
}

Option network_option() { return {"NET", "The network file, or an ONNX model", Takes::one, true}; }

Network read_network(const Arguments& arguments, const std::string* bytes) {
  const std::string path = arguments.text("NET");
  Network network =
      bytes != nullptr ? network_from(arguments, *bytes) : network_from(arguments, read_file(path));
  if (!network.certified) {
    note(fmt::format(
        "note: {} is uncertified, since it was edited or made elsewhere; it runs in float64",
        path));
  }
  return arguments.has("--bare") ? bare_cell(std::move(network)) : std::move(network);
}

void write_network(const Network& network, const Arguments& arguments) {
  save_network(network, arguments.text("--output"));
  print_counts(network, arguments);
}

void print_counts(const Network& network, const Arguments& arguments) {
  const std::string path = arguments.text("--output");
  const Counts counts = count(network);
  print_summary(arguments,
                fmt::format("{}: {}, depth {}, {}", path, counted(counts.neurons, "neuron"),
                            counts.depth, counted(counts.nonzeros, "non-zero")));
}

}  // namespace relucc::cli
