// Writes the commands' descriptions as a script for each shell. A script finds the command's path,
// as in relucc/generate/tsp, among the words typed so far. It passes over `help`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "cli/commands/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/terminal.hpp"

namespace relucc::cli {
namespace {

/// The text with a backslash before each of the `special` characters, and in single quotes.
std::string shell_text(std::string_view text, std::string_view special = "") {
  std::string result = "'";
  for (const char c : text) {
    result += special.find(c) == std::string_view::npos ? "" : "\\";
    result += c == '\'' ? std::string_view(R"('\'')") : std::string_view(&c, 1);
  }
  return result + "'";
}

std::string bash_entry(const std::string& path, const Command& command) {
  std::string cases;
  std::vector<std::string> flags;
  std::vector<std::string> words;
  bool takes_files = false;
  for (const Option& option : command.options) {
    if (option.is_positional()) {
      words.insert(words.end(), option.choices.begin(), option.choices.end());
      takes_files = takes_files || names_file(option);
      continue;
    }
    for (const std::string& name : option.spellings()) {
      flags.push_back(name);
      if (option.takes != Takes::nothing) {
        cases += fmt::format("    '{} {} '*) words='{}' files={} ;;\n", path, name,
                             fmt::join(option.choices, " "), names_file(option));
      }
    }
  }
  std::ranges::transform(command.subcommands, std::back_inserter(words), &Command::name);
  return cases +
         fmt::format("    '{0} '*' -'*) words='{1}' ;;\n    '{0} '*) words='{2}' files={3} ;;\n",
                     path, fmt::join(flags, " "), fmt::join(words, " "), takes_files);
}

std::string zsh_entry(const std::string& path, const Command& command) {
  std::string commands;
  for (const Command& subcommand : command.subcommands) {
    commands += fmt::format("\n      {}:{}", subcommand.name, shell_text(subcommand.summary));
  }
  std::string options = commands.empty() ? "" : " '1: :{_describe command commands}'";
  for (const Option& option : command.options) {
    std::string action =
        option.choices.empty() ? " " : fmt::format("({})", fmt::join(option.choices, " "));
    action = names_file(option) ? "_files" : action;
    for (const std::string& name : option.spellings()) {
      if (option.is_positional()) {
        options += fmt::format(" \\\n      '{}:{}:{}'", option.takes == Takes::many ? "*" : "",
                               name, action);
      } else if (option.takes == Takes::nothing) {
        options += fmt::format(" \\\n      '{}['{}']'", name, shell_text(option.help, "[]:"));
      } else {
        options += fmt::format(" \\\n      '*{}{}['{}']:value:{}'", name,
                               name.size() > 2 ? '=' : '+', shell_text(option.help, "[]:"), action);
      }
    }
  }
  return fmt::format("    {}) commands=({})\n      _arguments{} ;;\n", path, commands, options);
}

std::string fish_entry(const std::string& path, const Command& command) {
  const std::string start = fmt::format("complete -c relucc -n '__relucc_at {}'", path);
  std::string lines;
  for (const Command& subcommand : command.subcommands) {
    lines +=
        fmt::format("{} -a {} -d {}\n", start, subcommand.name, shell_text(subcommand.summary));
  }
  for (const Option& option : command.options) {
    lines += start;
    if (!option.is_positional()) {
      for (const std::string& name : option.spellings()) {
        lines += name.size() > 2 ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      lines += option.takes == Takes::nothing ? "" : " -r";
    }
    lines += fmt::format(" {} -a '{}' -d {}\n", names_file(option) ? "-F" : "-f",
                         fmt::join(option.choices, " "), shell_text(option.help));
  }
  return lines;
}

// In each, {0} stands for the paths and {1} for their entries.
constexpr std::string_view bash_script = R"(_relucc() {{
  local at=relucc word words files=false now=${{COMP_WORDS[COMP_CWORD]}} last=${{COMP_WORDS[COMP_CWORD-1]}}
  # bash cuts --gates=lean into three words.
  [[ $last == = ]] && last=${{COMP_WORDS[COMP_CWORD-2]}}
  [[ $now == = ]] && now=
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ ' {0} ' == *" $at/$word "* ]] && at+=/$word
  done
  case "$at $last $now" in
{1}  esac
  $files || compopt +o default 2>/dev/null
  COMPREPLY=($(compgen -W "$words" -- "$now"))
}}
complete -o default -F _relucc relucc
)";

constexpr std::string_view zsh_script = R"(#compdef relucc
_relucc() {{
  local at=relucc
  local -a commands
  while ((CURRENT > 2)); do
    if [[ ' {0} ' == *" $at/$words[2] "* ]]; then at+=/$words[2]; elif [[ $words[2] != help ]]; then break; fi
    shift words
    ((CURRENT--))
  done
  case $at in
{1}  esac
}}
if [[ $funcstack[1] == _relucc ]]; then _relucc "$@"; else compdef _relucc relucc; fi
)";

constexpr std::string_view fish_script = R"(function __relucc_at
  set -l at relucc
  for word in (commandline -opc)
    contains -- $at/$word {0}; and set at $at/$word
  end
  test $at = $argv[1]
end
complete -c relucc -f
{1})";

void gather(const std::string& path, Command command, std::map<std::string, Command>& found) {
  for (const Command& subcommand : command.subcommands) {
    if (subcommand.name != "help") {
      gather(path + "/" + subcommand.name, subcommand, found);
    }
  }
  command.options.push_back({"-h,--help", "Describe the command", Takes::nothing});
  found[path] = std::move(command);
}

Status run_completion(const Arguments& arguments) {
  struct Shell {
    std::string_view script;
    std::string (*entry)(const std::string& path, const Command& command);
  };
  const std::map<std::string, Shell> shells{{"bash", {bash_script, bash_entry}},
                                            {"zsh", {zsh_script, zsh_entry}},
                                            {"fish", {fish_script, fish_entry}}};
  const Shell shell = shells.at(arguments.text("SHELL"));
  std::map<std::string, Command> commands;
  gather("relucc", root_command(), commands);
  std::vector<std::string> paths;
  paths.reserve(commands.size());
  std::string entries;
  for (const auto& [path, command] : commands) {
    paths.push_back(path);
    entries += shell.entry(path, command);
  }
  print(fmt::format(fmt::runtime(shell.script), fmt::format("{}", fmt::join(paths, " ")), entries));
  return Status::done;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Print a script with which a shell completes commands and options",
          "Put the line for your shell in its start-up file:\n"
          "  source <(relucc completion bash)    # ~/.bashrc\n"
          "  source <(relucc completion zsh)     # ~/.zshrc, after compinit\n"
          "  relucc completion fish | source     # ~/.config/fish/config.fish",
          {{"SHELL", "The shell", Takes::one, true, "", {"bash", "zsh", "fish"}}},
          run_completion};
}

}  // namespace relucc::cli
