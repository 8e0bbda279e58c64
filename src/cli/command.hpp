#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Commands describe themselves as plain data, so that only one file pays for compiling CLI11.

namespace relucc::cli {

enum class Status : std::uint8_t { done = 0, differs = 1, bad_input = 2, undecided = 3 };

enum class Takes : std::uint8_t { nothing, one, many };

struct Option {
  /// "SOURCE" for a positional argument; otherwise "--steps" or "-o,--output".
  std::string names;
  std::string help;
  Takes takes = Takes::one;
  bool required = false;
  /// What the help calls the value: "T", "FILE".
  std::string value_name = {};
  std::vector<std::string> choices = {};
  /// Left out, the option names a file: the input's name with this in place of its extension.
  std::string default_suffix = {};

  /// "-o" and "--output".
  [[nodiscard]] std::vector<std::string> spellings() const;
  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
};

/// What the user gave, looked up by an option's last name: "SOURCE", "--output".
/// The getters throw InputError, naming the option, for a value of the wrong form.
class Arguments {
 public:
  /// With no values, the option is as if left out.
  void set(const std::string& name, std::vector<std::string> values);

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name, std::string_view fallback = "") const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  /// A whole number of at least `least`.
  [[nodiscard]] std::uint64_t count(std::string_view name, std::uint64_t fallback = 0,
                                    std::uint64_t least = 0) const;
  /// A finite real number.
  [[nodiscard]] double number(std::string_view name, double fallback = 0) const;
  /// `names` are the option's choices, in the enumeration's order. The first is the default.
  template <typename Enumeration>
  [[nodiscard]] Enumeration choice(std::string_view name,
                                   const std::vector<std::string>& names) const {
    return static_cast<Enumeration>(std::ranges::find(names, text(name, names[0])) - names.begin());
  }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

struct Command {
  std::string name;
  std::string summary;
  /// Printed under the options: details and examples.
  std::string footer;
  std::vector<Option> options;
  /// Empty for a command that only holds subcommands.
  std::function<Status(const Arguments&)> run = {};
  std::vector<Command> subcommands = {};
};

/// Parses the arguments, which leave out the program's name, runs the command and prints any error.
/// Returns the exit status.
[[nodiscard]] int run(const std::vector<std::string>& arguments);

}  // namespace relucc::cli
