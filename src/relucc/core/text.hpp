#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace relucc {

/// The text with each byte that is not part of a UTF-8 character read as Latin-1.
[[nodiscard]] std::string as_utf8(std::string_view text);

/// The double nearest to a finite decimal number, which may have spaces around it. Empty for any
/// other text.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

/// "1 operand", "3 operands".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// Hands out names, with "~2", "~3" and so on after one that is taken.
class NameSet {
 public:
  [[nodiscard]] std::string take(std::string name);

 private:
  std::unordered_map<std::string, std::size_t> last_suffix_;
};

}  // namespace relucc
