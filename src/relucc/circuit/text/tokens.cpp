#include "relucc/circuit/text/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "relucc/core/exact.hpp"
#include "relucc/core/text.hpp"

namespace relucc::text {
namespace {

constexpr std::string_view blanks = " \t\r\f\v";

bool is_control(char letter) { return static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

// Takes a quoted name, whose escapes are \", \\ and \xNN, from the front of the line.
std::string take_quoted(std::string_view& line) {
  std::string name;
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] == '"') {
      line.remove_prefix(at + 1);
      return name;
    }
    const std::string_view rest = line.substr(at + 1);
    if (line[at] != '\\') {
      name += line[at];
    } else if (rest.starts_with('"') || rest.starts_with('\\')) {
      name += line[++at];
    } else if (const auto code = parse_exact(fmt::format("0{}", rest.substr(0, 3)));
               rest.starts_with('x') && code) {
      name += static_cast<char>(static_cast<unsigned char>(*code));
      at += 3;
    } else {
      throw InputError(R"(in a quoted name, a backslash must start \", \\ or \xNN)");
    }
  }
  throw InputError("a quoted name has no closing quote");
}

// Blanks between angle brackets belong to the word, as in "num<0, 9>".
std::string take_word(std::string_view& line) {
  std::size_t end = std::min(line.find_first_of(" \t\r\f\v=:#\"<"), line.size());
  if (end < line.size() && line[end] == '<') {
    end = std::min(line.find('>', end), line.size() - 1) + 1;
  }
  const std::string_view word = line.substr(0, end);
  if (std::ranges::any_of(word, [](char letter) { return is_control(letter) && letter != '\t'; })) {
    throw InputError(
        fmt::format("{} holds a control character; circuit text is UTF-8", in_quotes(word)));
  }
  line.remove_prefix(end);
  return std::string(word);
}

}  // namespace

bool Token::is_number() const {
  return !quoted && (is_digit(text[0]) || text[0] == '-' || text[0] == '+' || text[0] == '.');
}

std::vector<Token> tokenize(std::string_view line) {
  std::vector<Token> tokens;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    if (line.empty() || line[0] == '#') {
      return tokens;
    }
    if (line[0] == '"') {
      tokens.push_back({as_utf8(take_quoted(line)), true});
    } else if (line[0] == '=' || line[0] == ':') {
      tokens.push_back({std::string(1, line[0])});
      line.remove_prefix(1);
    } else {
      tokens.push_back({take_word(line)});
    }
  }
}

std::string spell_name(std::string_view name) {
  constexpr std::array<std::string_view, 5> keywords{"circuit", "end", "input", "output", "scope"};
  const auto is_plain = [](char letter) {
    return is_letter(letter) || is_digit(letter) ||
           std::string_view("[].@~/$").find(letter) != std::string_view::npos;
  };
  if (!name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_plain) &&
      std::ranges::find(keywords, name) == keywords.end()) {
    return std::string(name);
  }
  std::string token = "\"";
  for (const char letter : name) {
    if (is_control(letter)) {
      token += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    } else {
      token.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    }
  }
  return token + '"';
}

}  // namespace relucc::text
