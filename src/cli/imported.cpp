#include "cli/imported.hpp"

#include <algorithm>
#include <iterator>

#include "cli/source.hpp"
#include "relucc/network/file.hpp"
#include "relucc/network/imported/onnx.hpp"
#include "relucc/verify/imported/judge.hpp"

namespace relucc::cli {

std::vector<Option> interface_options() {
  return {{.names = "--readout",
           .help = "What counts as a model's answer (default exact)",
           .choices = {"exact", "sign", "argmax", "nearest"}},
          {"--encoding",
           "How a model takes its inputs, or one port: bits, signs, numbers or one_hot; may be "
           "repeated",
           Takes::many, false, "[PORT=]NAME"}};
}

bool has_interface(const Arguments& arguments) {
  return arguments.text("--readout", "exact") != "exact" || arguments.has("--encoding");
}

imported::Interface read_interface(const Arguments& arguments, const Circuit& source) {
  return imported::make_interface(source.inputs(), source.outputs(), arguments.texts("--encoding"),
                                  imported::parse_readout(arguments.text("--readout", "exact")));
}

Command taking_models(Command command) {
  command.options.push_back(
      {"--source", "Give an ONNX model the ports of this circuit", Takes::one, false, "SOURCE"});
  std::ranges::move(interface_options(), std::back_inserter(command.options));
  return command;
}

imported::Model model_from(std::string_view bytes, const std::string& path) {
  return imported::is_onnx(bytes, path) ? imported::parse_onnx(bytes, path).model
                                        : imported::checked_model(parse_network(bytes, path));
}

Network network_from(const Arguments& arguments, std::string_view bytes) {
  const std::string path = arguments.text("NET");
  if (arguments.has("--source")) {
    Arguments reading;
    reading.set("SOURCE", {arguments.text("--source")});
    return network_of(model_from(bytes, path), read_interface(arguments, read_source(reading)));
  }
  if (has_interface(arguments)) {
    throw InputError("--readout and --encoding speak of a source's ports; add --source");
  }
  return imported::is_onnx(bytes, path) ? network_of(imported::parse_onnx(bytes, path))
                                        : parse_network(bytes, path);
}

}  // namespace relucc::cli
