#pragma once

#include "cli/command.hpp"

namespace relucc::cli {

[[nodiscard]] Command compile_command();
[[nodiscard]] Command run_command();
[[nodiscard]] Command stats_command();
[[nodiscard]] Command verify_command();
[[nodiscard]] Command lift_command();
[[nodiscard]] Command trace_command();
[[nodiscard]] Command view_command();
[[nodiscard]] Command key_command();
[[nodiscard]] Command patch_command();
[[nodiscard]] Command scramble_command();
[[nodiscard]] Command vnnlib_command();
[[nodiscard]] Command generate_command();
[[nodiscard]] Command export_command();
[[nodiscard]] Command surgery_command();
[[nodiscard]] Command gates_command();
[[nodiscard]] Command completion_command();

/// The program itself, with every command in the order of the help.
[[nodiscard]] Command root_command();

}  // namespace relucc::cli
