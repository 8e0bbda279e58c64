#include "relucc/export/text.hpp"

#include <fmt/format.h>

#include <array>

#include "relucc/core/text.hpp"

namespace relucc {
namespace {

bool is_control(char letter) { return static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f; }

}  // namespace

std::string json_text(std::string_view text) {
  std::string result = "\"";
  for (const char letter : as_utf8(text)) {
    if (is_control(letter) || letter == '<') {
      result += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') {
      result += '\\';
    }
    result += letter;
  }
  return result + '"';
}

std::string json_number(double value) { return std::isfinite(value) ? to_decimal(value) : "null"; }

std::string visible_text(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // UTF-8 has a second set of controls, which terminals also obey.
    const bool second_set = text[at] == '\xc2' && at + 1 < text.size() &&
                            static_cast<unsigned char>(text[at + 1]) < 0xa0;
    at += second_set ? 1 : 0;
    if (second_set || is_control(text[at])) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[at]));
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string dot_label(std::span<const std::string> lines) {
  std::string result;
  for (const std::string& line : lines) {
    result += result.empty() ? "" : "\\n";
    for (const char letter : visible_text(line)) {
      if (letter == '"' || letter == '\\') {
        result += '\\';
      }
      result += letter;
      result += letter == '&' ? "amp;" : "";
    }
  }
  return '"' + result + '"';
}

std::string_view to_string(Role role) {
  static constexpr std::array names{"logic", "copy", "restoration", "decoy"};
  return names.at(static_cast<std::size_t>(role));
}

std::vector<std::string> column_names(std::span<const Port> ports) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    const std::size_t columns = port.type.columns();
    for (std::size_t column = 0; column < columns; ++column) {
      names.push_back(columns == 1 ? port.name : fmt::format("{}[{}]", port.name, column));
    }
  }
  return names;
}

}  // namespace relucc
