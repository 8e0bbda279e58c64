#pragma once

#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "relucc/circuit/circuit.hpp"
#include "relucc/network/imported/interface.hpp"

// What commands need for a model that was made elsewhere.

namespace relucc::cli {

/// --readout and --encoding.
[[nodiscard]] std::vector<Option> interface_options();
[[nodiscard]] bool has_interface(const Arguments& arguments);
[[nodiscard]] imported::Interface read_interface(const Arguments& arguments, const Circuit& source);

/// Adds --source and those two, for a command that takes NET alone.
[[nodiscard]] Command taking_models(Command command);
/// NET, which has these bytes, as a network. It is an ONNX model or a network file.
[[nodiscard]] Network network_from(const Arguments& arguments, std::string_view bytes);
/// The same as a model.
[[nodiscard]] imported::Model model_from(std::string_view bytes, const std::string& path);

}  // namespace relucc::cli
