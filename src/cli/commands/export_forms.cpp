#include "cli/commands/export_forms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/export/nir.hpp"
#include "relucc/io/table_numbers.hpp"

namespace relucc::cli {
namespace {

// In the order of the enumerations.
std::vector<std::string> activation_names() { return {"relu", "gelu", "silu"}; }
std::vector<std::string> padding_names() { return {"zeros", "circular", "valid"}; }

std::vector<std::size_t> parse_kernel(const std::string& text) {
  std::vector<std::size_t> sides;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();;) {
    const auto [stop, error] = std::from_chars(next, end, sides.emplace_back());
    if (error != std::errc() || (stop != end && *stop != 'x' && *stop != 'X' && *stop != ',')) {
      throw InputError(fmt::format("--conv takes a neighbourhood's sides, such as 3 or 3x3, not {}",
                                   in_quotes(text)));
    }
    if (stop == end) {
      return sides;
    }
    next = stop + 1;
  }
}

}  // namespace

std::vector<Option> with_form_options(std::vector<Option> options) {
  options.push_back({.names = "--activation",
                     .help = "With gelu or silu, a dense model that has it in place of ReLU",
                     .choices = activation_names()});
  options.push_back({.names = "--conv",
                     .help = "A convolutional model, whose neighbourhood is the network's inputs",
                     .value_name = "SIDES"});
  options.push_back({.names = "--padding",
                     .help = "What --conv finds past the grid's edge (default: zeros)",
                     .choices = padding_names()});
  options.push_back({.names = "--one-hot",
                     .help = "A dense model with an input column for each value of each port",
                     .takes = Takes::nothing});
  options.push_back({.names = "--logits",
                     .help = "A dense model that gives a logit for each value of each output",
                     .takes = Takes::nothing});
  return options;
}

DenseForm read_form(const Arguments& arguments) {
  return {.activation = arguments.choice<Activation>("--activation", activation_names()),
          .kernel = arguments.has("--conv") ? parse_kernel(arguments.text("--conv"))
                                            : std::vector<std::size_t>(),
          .padding = arguments.choice<Padding>("--padding", padding_names()),
          .one_hot = arguments.has("--one-hot"),
          .logits = arguments.has("--logits")};
}

void refuse_onnx_options(const Arguments& arguments, std::string_view model) {
  for (const std::string_view option :
       {"--dense", "--activation", "--conv", "--padding", "--one-hot", "--logits"}) {
    if (arguments.has(option)) {
      throw InputError(fmt::format("{} is for an ONNX model, and not for {}", option, model));
    }
  }
}

bool wants_nir(const Arguments& arguments) {
  return arguments.has("--to") ? arguments.text("--to") == "nir"
                               : fold_case(arguments.text("--output")).ends_with(".nir");
}

Status export_nir(const Arguments& arguments) {
  refuse_onnx_options(arguments, "a NIR graph");
  const std::string path = checked_output(arguments, FileKind::nir);
  const Network network = read_network(arguments);
  expect_jobs({Job::convert});
  save_nir(network, path);
  print_default_output(arguments);
  return Status::done;
}

}  // namespace relucc::cli
