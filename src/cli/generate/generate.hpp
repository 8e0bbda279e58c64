#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "relucc/circuit/circuit.hpp"

namespace relucc::cli {

struct Generated {
  Circuit circuit;
  /// Lines about it, beyond its size.
  std::string report = {};
};

/// Completes a subcommand of `generate`: it gets -o, and writes what `build` gives.
[[nodiscard]] Command generator(Command command, std::function<Generated(const Arguments&)> build);

/// The names of an option that is given as "a,b", or several times.
[[nodiscard]] std::vector<std::string> comma_separated(const Arguments& arguments,
                                                       std::string_view option);
/// A count that an int holds; 0 if the option is left out.
[[nodiscard]] int small_count(const Arguments& arguments, std::string_view option);

[[nodiscard]] std::vector<Command> dynamic_program_generators();
[[nodiscard]] std::vector<Command> function_generators();

}  // namespace relucc::cli
