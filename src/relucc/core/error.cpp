#include "relucc/core/error.hpp"

#include <fmt/format.h>

#include "relucc/core/text.hpp"

namespace relucc {

InputError::InputError(const Location& where, std::string_view message)
    : std::runtime_error(where.line == 0
                             ? fmt::format("{}: {}", where.file, message)
                             : fmt::format("{}:{}: {}", where.file, where.line, message)) {}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string result = "'";
  for (const char letter : as_utf8(text.substr(0, longest))) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += letter;
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

}  // namespace relucc
