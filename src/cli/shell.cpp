// Hands the commands' descriptions to CLI11, and turns errors into messages and exit statuses.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <new>
#include <span>

#include "cli/commands/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/spelling.hpp"
#include "cli/terminal.hpp"
#include "relucc/core/error.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/io/leftovers.hpp"

namespace relucc::cli {
namespace {

constexpr int internal_error_status = 70;  // EX_SOFTWARE

void declare(CLI::App& app, const Option& option) {
  if (option.names == "--version") {
    app.set_version_flag(option.names, "relucc " RELUCC_VERSION, option.help);
    return;
  }
  if (option.takes == Takes::nothing) {
    app.add_flag(option.names)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(option.names)->description(option.help);
  added->required(option.required)->type_name(option.value_name);
  if (option.takes == Takes::many) {
    // A named option takes one value each time it is given, so that it cannot swallow a positional.
    const bool is_positional = option.is_positional();
    added->take_all()->expected(1, is_positional ? CLI::detail::expected_max_vector_size : 1);
    added->allow_extra_args(is_positional);
  }
  if (!option.choices.empty()) {
    added->check(CLI::IsMember(option.choices).description(""));
    added->type_name(CLI::detail::join(option.choices, "|"));
  }
}

void declare(CLI::App& app, const Command& command) {
  app.footer(command.footer);
  for (const Option& option : command.options) {
    declare(app, option);
  }
  for (const Command& subcommand : command.subcommands) {
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand);
  }
  app.require_subcommand(0, 1);
}

Status dispatch(const CLI::App& app, const Command& command) {
  for (const Command& subcommand : command.subcommands) {
    if (app.got_subcommand(subcommand.name)) {
      return dispatch(*app.get_subcommand(subcommand.name), subcommand);
    }
  }
  if (!command.run) {
    note(app.help(app.get_parent() == nullptr ? "" : "relucc"));
    return Status::bad_input;
  }
  Arguments arguments;
  for (const Option& option : command.options) {
    const std::string name = option.spellings().back();
    arguments.set(name, app.get_option(name)->results());
  }
  if (const std::string output = arguments.text("--output"); output.starts_with("--")) {
    throw InputError(fmt::format("-o needs a file's name before {}", in_quotes(output)));
  }
  settle_files(command, arguments);
  return command.run(arguments);
}

/// The command that the first words name. Adds them to `path`.
const Command* named_command(const Command* command, std::span<const std::string> words,
                             std::string& path) {
  if (command->subcommands.empty() || words.empty() || words[0].starts_with('-')) {
    return command;
  }
  std::vector<std::string> names;
  for (const Command& subcommand : command->subcommands) {
    if (subcommand.name == words[0]) {
      return named_command(&subcommand, words.subspan(1), path += " " + words[0]);
    }
    names.push_back(subcommand.name);
  }
  const std::string hint =
      words[0] == "prove" ? "; use `relucc verify --prove`" : suggestion(words[0], names);
  throw InputError(fmt::format("{} is not a command of relucc{}{}", in_quotes(words[0]), path,
                               hint.empty() ? "; see `relucc help" + path + "`" : hint));
}

/// A misspelt option comes first, since it is the likely cause of any other complaint.
[[noreturn]] void refuse_usage(const CLI::App& app, const CLI::ParseError& error,
                               const Command& command, const std::string& path) {
  std::vector<std::string> names{"--help"};
  for (const Option& option : command.options) {
    if (!option.is_positional()) {
      std::ranges::copy(option.spellings(), std::back_inserter(names));
    }
  }
  const std::string see = "; see `relucc help" + path + "`";
  for (const std::string& word : app.remaining(true)) {
    if (word.starts_with('-') && word.find_first_not_of('-') != std::string::npos) {
      const std::string name = word.substr(0, word.find('='));
      const std::string hint = suggestion(name, names);
      throw InputError(fmt::format("{} is not an option of relucc{}{}", in_quotes(name), path,
                                   hint.empty() ? see : hint));
    }
  }
  throw InputError(error.what() + see);
}

Status parse_and_run(std::vector<std::string> arguments) {
  if (!arguments.empty() && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const Command root = root_command();
  std::string path;
  const Command& command = *named_command(&root, arguments, path);
  CLI::App app(root.summary, root.name);
  app.get_formatter()->column_width(28);
  declare(app, root);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      refuse_usage(app, error, command, path);
    }
    app.exit(error);
    std::cout.flush();
    return Status::done;
  }
  return dispatch(app, root);
}

}  // namespace

int run(const std::vector<std::string>& arguments) {
  // With a file-size limit, a write should fail with a message rather than kill the program.
  std::signal(SIGXFSZ, SIG_IGN);
  const SignalScope signals;
  try {
    expect_jobs({});
    const ProgressScope progress(show_progress);
    const Status status = parse_and_run(arguments);
    clear_progress();
    return static_cast<int>(status);
  } catch (const InputError& error) {
    note(std::string("relucc: ") + error.what());
  } catch (const std::bad_alloc&) {
    note("relucc: the job needs more memory than this machine will give");
  } catch (const std::system_error& error) {
    note(std::string("relucc: ") + error.what());
  } catch (const std::exception& error) {
    note(std::string("relucc: internal error, which is a bug in relucc: ") + error.what());
    return internal_error_status;
  }
  return static_cast<int>(Status::bad_input);
}

}  // namespace relucc::cli
