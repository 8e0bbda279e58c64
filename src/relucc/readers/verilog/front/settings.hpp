#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// What the user sets from outside the source, checked and spelt as Verilog.

namespace relucc::verilog {

struct Parameter {
  std::string name;
  /// A Verilog literal, with no character that could end it.
  std::string value;
};

/// From "NAME=VALUE" texts. Throws InputError for a value that is no number or plain string.
[[nodiscard]] std::vector<Parameter> parse_parameters(const std::vector<std::string>& texts);

/// `declared` tells of each parameter of `top` whether it is local. Throws InputError unless all
/// that are `given` can be set.
void check_parameters(const std::vector<Parameter>& given, std::string_view top,
                      const std::map<std::string, bool>& declared);

/// Throws InputError unless the name can be written as an escaped identifier.
[[nodiscard]] std::string module_name(std::string_view given);

/// The start of an instance of a module, up to its list of ports.
[[nodiscard]] std::string instance_text(std::string_view module,
                                        const std::vector<Parameter>& parameters);

/// A `define for each "NAME" or "NAME=VALUE".
[[nodiscard]] std::string define_directives(const std::vector<std::string>& texts);

}  // namespace relucc::verilog
