#include "cli/commands/commands.hpp"

#include "cli/imported.hpp"

namespace relucc::cli {

Command root_command() {
  const Command help{"help",
                     "Describe a command and its options",
                     "Example: relucc help generate tsp",
                     {{"COMMAND", "The command; by default, all are listed", Takes::many}}};
  return {.name = "relucc",
          .summary = "Compiles circuits into ReLU networks that compute them exactly.",
          .footer =
              "Exit status: 0 done or equal; 1 network and source differ; 2 bad input or usage; 3 "
              "undecided.\nIn place of a file, - stands for standard input or output.\n`relucc "
              "help COMMAND` describes each command.",
          .options = {{"--version", "Print the version", Takes::nothing}},
          .subcommands = {compile_command(), taking_models(run_command()),
                          taking_models(stats_command()), verify_command(), lift_command(),
                          export_command(), trace_command(), taking_models(view_command()),
                          key_command(), patch_command(), scramble_command(), vnnlib_command(),
                          generate_command(), surgery_command(), gates_command(),
                          completion_command(), help}};
}

}  // namespace relucc::cli
