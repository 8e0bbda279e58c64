#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The words of circuit text.
namespace relucc::text {

struct Token {
  std::string text;
  bool quoted = false;

  [[nodiscard]] bool is(std::string_view word) const { return !quoted && text == word; }
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_name() const { return !is_number() && !is("=") && !is(":"); }
};

/// Splits one line, dropping its comment. Throws InputError.
[[nodiscard]] std::vector<Token> tokenize(std::string_view line);

/// The name as a token: itself where that reads back as the same name, else quoted.
[[nodiscard]] std::string spell_name(std::string_view name);

}  // namespace relucc::text
