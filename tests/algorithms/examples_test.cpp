#include <gmock/gmock.h>

#include <iomanip>
#include <sstream>

#include "relucc/io/files.hpp"
#include "support/files.hpp"

namespace relucc::testing {
namespace {

struct ShownCommand {
  std::string line;
  std::string output;
};

std::vector<ShownCommand> shown_commands(const std::string& page) {
  std::vector<ShownCommand> commands;
  std::istringstream lines(page);
  bool is_output = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("$ relucc ")) {
      commands.push_back({line.substr(9)});
      is_output = true;
    } else if (line.starts_with("```")) {
      is_output = false;
    } else if (is_output) {
      commands.back().output += line + "\n";
    }
  }
  return commands;
}

// A command that the page shows without output has only to succeed.
TEST(Examples, PrintWhatTheirPageShows) {
  const std::filesystem::path folder = project_root() / "examples/algorithms";
  const Scratch scratch;
  std::filesystem::copy(folder, scratch.path(""));
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(scratch.path(""));
  const std::vector<ShownCommand> commands = shown_commands(read_file(folder / "README.md"));
  EXPECT_GE(commands.size(), 30U);
  for (const ShownCommand& command : commands) {
    std::vector<std::string> words;
    std::istringstream line(command.line);
    for (std::string word; line >> std::quoted(word);) {
      words.push_back(word);
    }
    const Outcome outcome = run_relucc(words);
    EXPECT_EQ(outcome.status, command.output.starts_with("relucc: ") ? 2 : 0) << outcome.error;
    if (!command.output.empty()) {
      EXPECT_EQ(outcome.error + outcome.out, command.output) << command.line;
    }
  }
  std::filesystem::current_path(before);
}

}  // namespace
}  // namespace relucc::testing
