#include "cli/commands/commands.hpp"

namespace relucc::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(compile_command());
  commands.push_back(run_command());
  commands.push_back(stats_command());
  commands.push_back(verify_command());
  commands.push_back(lift_command());
  commands.push_back(export_command());
  commands.push_back(trace_command());
  commands.push_back(view_command());
  commands.push_back(key_command());
  commands.push_back(patch_command());
  commands.push_back(scramble_command());
  commands.push_back(vnnlib_command());
  commands.push_back(generate_command());
  commands.push_back(surgery_command());
  commands.push_back(gates_command());
  return commands;
}

}  // namespace relucc::cli
