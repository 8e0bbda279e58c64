// Hands the commands' descriptions to CLI11, and turns errors into messages and exit statuses.

#include <CLI/CLI.hpp>
#include <csignal>
#include <new>

#include "cli/commands/commands.hpp"
#include "cli/source.hpp"
#include "cli/terminal.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/io/leftovers.hpp"

namespace relucc::cli {
namespace {

constexpr int internal_error_status = 70;  // EX_SOFTWARE

std::string lookup_name(const Option& option) {
  return option.names.substr(option.names.rfind(',') + 1);
}

void declare(CLI::App& app, const Option& option) {
  if (option.takes == Takes::nothing) {
    app.add_flag(option.names)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(option.names)->description(option.help);
  added->required(option.required)->type_name(option.value_name);
  if (option.takes == Takes::many) {
    // A named option takes one value each time it is given, so that it cannot swallow a positional.
    const bool is_positional = !option.names.starts_with('-');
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
    if (const CLI::Option* given = app.get_option(lookup_name(option)); given->count() > 0) {
      arguments.set(lookup_name(option), given->results());
    }
  }
  return command.run(arguments);
}

Status parse_and_run(const std::vector<std::string>& arguments) {
  const Command root{"relucc",
                     "Compiles circuits into ReLU networks that compute them exactly.",
                     "Exit status: 0 done or equal; 1 network and source differ; 2 bad input or "
                     "usage; 3 undecided.\n`relucc COMMAND --help` describes each command.",
                     {},
                     {},
                     all_commands()};
  CLI::App app(root.summary, root.name);
  app.set_version_flag("--version", "relucc " RELUCC_VERSION);
  app.get_formatter()->column_width(28);
  declare(app, root);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      throw InputError(std::string(error.what()) + "; see --help");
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
