#include "relucc/io/table_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "relucc/core/text.hpp"

namespace relucc {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// How many digits the text starts with.
std::size_t leading_digits(std::string_view text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

/// The mark that follows the first one to three digits, if thousands can be parted by it.
std::string_view first_mark(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  const std::size_t end = leading_digits(text);
  if (end == 0 || end > 3 || text.size() < end + 4 || text[0] == '0') {
    return {};
  }
  for (const std::string_view mark : {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    if (text.substr(end).starts_with(mark)) {
      return mark;
    }
  }
  return {};
}

/// A number like "-12.345,6" without the marks between its thousands, if it has just that form.
std::optional<std::string> without_thousands(std::string_view text, std::string_view mark) {
  if (mark.empty()) {
    return std::nullopt;
  }
  const std::size_t end = text.find(mark);
  std::string plain(text.substr(0, end));
  for (text.remove_prefix(end); text.starts_with(mark); text.remove_prefix(3)) {
    text.remove_prefix(mark.size());
    if (leading_digits(text) != 3) {
      return std::nullopt;
    }
    plain += text.substr(0, 3);
  }
  const bool ends_well = text.empty() || ((text[0] == '.' || text[0] == ',') &&
                                          text.find_first_not_of(decimal_digits, 1) == text.npos);
  return ends_well ? std::optional(plain.append(text)) : std::nullopt;
}

struct NumberSpelling {
  /// With a point for its decimal mark.
  std::string text;
  /// The decimal mark that it has or implies; 0 for none.
  char mark = 0;
  /// What it is if that mark separates thousands instead; empty if it cannot.
  std::string as_thousands = {};
};

NumberSpelling read_spelling(std::string_view cell) {
  NumberSpelling number{std::string(cell)};
  std::string& text = number.text;
  if (const std::string word = leading_digits(cell) == 0 ? fold_case(cell) : "";
      word == "true" || word == "false") {
    return {word == "true" ? "1" : "0"};
  }
  if (constexpr std::string_view minus_sign = "\u2212"; text.starts_with(minus_sign)) {
    text.replace(0, minus_sign.size(), "-");
  }
  const std::string_view mark = first_mark(text);
  if (const std::optional<std::string> plain = without_thousands(text, mark)) {
    const bool may_be_decimal = mark == "." || mark == ",";
    if (may_be_decimal && plain->size() + 1 == text.size() &&
        plain->find_first_of(".,") == std::string::npos) {
      number.as_thousands = *plain;
    } else {
      text = *plain;
      number.mark = may_be_decimal ? (mark == "." ? ',' : '.') : '\0';
    }
  }
  const auto is_mark = [](char letter) { return letter == '.' || letter == ','; };
  if (std::ranges::count_if(text, is_mark) == 1) {
    number.mark = std::exchange(*std::ranges::find_if(text, is_mark), '.');
  }
  return number;
}

[[noreturn]] void refuse_ambiguous(std::string_view cell, const Location& where,
                                   std::string_view column) {
  const NumberSpelling number = read_spelling(cell);
  throw InputError(where, fmt::format("{} in column {} is ambiguous: its '{}' may mark decimals or "
                                      "thousands; write {}0 or {}",
                                      in_quotes(cell), in_quotes(column), number.mark, cell,
                                      number.as_thousands));
}

}  // namespace

bool looks_like_number(std::string_view cell) {
  const std::string text = read_spelling(cell).text;
  return cell.find_first_of(decimal_digits) < cell.find_first_of("eE") &&
         text.find_first_not_of("0123456789+-.,eE") == std::string::npos;
}

bool marks_missing_number(std::string_view cell) {
  constexpr std::array<std::string_view, 11> marks{"na",   "n/a",  "nan", "-nan", "inf", "-inf",
                                                   "null", "none", "-",   "?",    "#n/a"};
  return std::ranges::count(marks, fold_case(cell)) > 0 ||
         (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
}

std::string fold_case(std::string_view text) {
  std::string folded(text);
  for (char& letter : folded) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return folded;
}

char usual_decimal_mark(char separator) {
  if (separator == ';') {
    return ',';
  }
  return separator == ',' || separator == ' ' ? '.' : '\0';
}

void TableNumbers::preview(std::string_view cell) {
  if (const NumberSpelling number = read_spelling(cell);
      shown_mark_ == 0 && number.as_thousands.empty()) {
    shown_mark_ = number.mark;
  }
}

std::string TableNumbers::read(std::string_view cell, const Location& where,
                               std::string_view column, char usual_mark, double largest) {
  if (leading_digits(cell) == cell.size()) {
    return std::string(cell);
  }
  NumberSpelling number = read_spelling(cell);
  if (number.mark == 0) {
    return std::move(number.text);
  }
  if (number.as_thousands.empty()) {
    if (shown_mark_ == 0 && guess_.mark != 0 && guess_.mark != number.mark &&
        looks_like_number(cell)) {
      refuse_ambiguous(guess_.cell, {where.file, guess_.line}, guess_.column);
    }
    shown_mark_ = number.mark;
  } else if (number.mark != shown_mark_ && std::abs(*parse_real(number.as_thousands)) <= largest) {
    if (shown_mark_ != 0 || number.mark != usual_mark) {
      refuse_ambiguous(cell, where, column);
    }
    if (guess_.mark == 0) {
      guess_ = {std::string(cell), std::string(column), where.line, number.mark};
    }
  }
  return std::move(number.text);
}

}  // namespace relucc
