// Numbers and port values as text, with every digit.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "relucc/core/assignments.hpp"
#include "relucc/core/big.hpp"
#include "relucc/core/exact.hpp"
#include "relucc/core/port.hpp"

namespace relucc {
namespace {

// digits · 10^exponent
struct Decimal {
  Big digits;
  long exponent = 0;
};

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return negative;
}

std::optional<Big> parse_digits(std::string_view text, unsigned base) {
  if (text.empty()) {
    return std::nullopt;
  }
  constexpr std::size_t chunk_length = 15;  // so that a chunk fits 64 bits in any base used
  Big value = 0;
  for (; !text.empty(); text.remove_prefix(std::min(chunk_length, text.size()))) {
    const std::string_view chunk = text.substr(0, chunk_length);
    std::uint64_t part = 0;
    const char* const end = chunk.data() + chunk.size();
    if (std::from_chars(&chunk.front(), end, part, static_cast<int>(base)).ptr != end) {
      return std::nullopt;
    }
    std::uint64_t scale = 1;
    for (std::size_t digit = 0; digit < chunk.size(); ++digit) {
      scale *= base;
    }
    value *= scale;
    value += part;
  }
  return value;
}

std::optional<Decimal> parse_magnitude(std::string_view text) {
  const std::string_view prefix = text.substr(0, 2);
  if (prefix == "0x" || prefix == "0X" || prefix == "0b" || prefix == "0B") {
    auto digits = parse_digits(text.substr(2), prefix[1] == 'x' || prefix[1] == 'X' ? 16 : 2);
    return digits ? std::optional(Decimal{std::move(*digits), 0}) : std::nullopt;
  }
  long exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view power = text.substr(mark + 1);
    const bool negative = take_sign(power);
    const auto size = power.size() <= 4 ? parse_digits(power, 10) : std::nullopt;
    if (!size) {
      return std::nullopt;
    }
    exponent = size->convert_to<long>() * (negative ? -1 : 1);
    text = text.substr(0, mark);
  }
  std::string joined(text);
  if (const std::size_t point = text.find('.'); point != std::string_view::npos) {
    exponent -= static_cast<long>(text.size() - point - 1);
    joined.erase(point, 1);
  }
  auto digits = parse_digits(joined, 10);
  return digits ? std::optional(Decimal{std::move(*digits), exponent}) : std::nullopt;
}

// Multiplies by base^exponent. False if that leaves a remainder.
bool scale_exactly(Big& value, unsigned base, long exponent) {
  if (exponent == 0) {
    return true;
  }
  const Big power = pow(Big(base), static_cast<unsigned>(std::abs(exponent)));
  if (exponent < 0 && value % power != 0) {
    return false;
  }
  value = exponent < 0 ? value / power : value * power;
  return true;
}

std::optional<std::vector<double>> parse_word(std::size_t width, bool is_signed,
                                              std::string_view text) {
  const bool negative = take_sign(text);
  // The bound keeps the quadratic conversion from running on text that cannot fit.
  auto number = text.size() <= width + 4096 ? parse_magnitude(text) : std::nullopt;
  if (!number || !scale_exactly(number->digits, 10, number->exponent)) {
    return std::nullopt;
  }
  const Big& size = number->digits;
  if (size != 0 && (negative ? !is_signed || size > Big(1) << (width - 1) : msb(size) >= width)) {
    return std::nullopt;
  }
  std::vector<double> columns(width);
  write_word(negative ? -size : size, columns);
  return columns;
}

std::string describe_words(std::size_t width, bool is_signed) {
  const bool is_short = width <= 32;
  const std::string half =
      is_short ? std::to_string(std::uint64_t{1} << (width - 1)) : fmt::format("2^{}", width - 1);
  return fmt::format(
      "whole numbers from {} to {}", is_signed ? "-" + half : "0",
      is_short ? std::to_string((std::uint64_t{1} << width) - 1) : fmt::format("2^{} - 1", width));
}

bool are_bits(std::span<const double> columns) {
  return std::ranges::all_of(columns, [](double x) { return x == 0 || x == 1; });
}

std::string describe_values(const Type& type) {
  if (type.is_bits()) {
    return describe_words(type.columns(), false);
  }
  const Range& range = type.range();
  return fmt::format(
      "{} from {} to {}",
      range.exponent == 0 ? "whole numbers" : "multiples of " + to_decimal(range.step()),
      to_decimal(range.low), to_decimal(range.high));
}

}  // namespace

std::string to_decimal(double value) {
  // A multiple of 2^-k has exactly k decimal places.
  const int places = std::isfinite(value) ? std::max(0, -grid_exponent(value)) : 0;
  std::string text(static_cast<std::size_t>(places) + (std::abs(value) < 1e16 ? 20 : 312), '\0');
  const auto result = std::to_chars(text.data(), text.data() + text.size(), value + 0.0,
                                    std::chars_format::fixed, places);
  text.resize(static_cast<std::size_t>(result.ptr - text.data()));
  return text;
}

std::optional<double> parse_exact(std::string_view text) {
  const bool negative = take_sign(text);
  auto number = text.size() <= 4096 ? parse_magnitude(text) : std::nullopt;
  if (!number || !scale_exactly(number->digits, 5, number->exponent)) {
    return std::nullopt;
  }
  if (number->digits == 0) {
    return 0.0;
  }
  const auto zeros = lsb(number->digits);
  const Big odd = number->digits >> zeros;
  const long exponent = number->exponent + static_cast<long>(zeros);
  if (msb(odd) >= 53 || exponent < -1074 || exponent + static_cast<long>(msb(odd)) > 1023) {
    return std::nullopt;
  }
  const double size =
      std::ldexp(static_cast<double>(odd.convert_to<std::uint64_t>()), static_cast<int>(exponent));
  return negative ? -size : size;
}

std::vector<double> parse_value(const Type& type, std::string_view text) {
  if (type.is_bits()) {
    if (auto columns = parse_word(type.columns(), false, text)) {
      return std::move(*columns);
    }
  } else if (const auto number = parse_exact(text); number && type.range().contains(*number)) {
    return {*number};
  }
  throw InputError(fmt::format("{} is not a value of {}, which holds {}", in_quotes(text),
                               to_string(type), describe_values(type)));
}

std::string format_value(const Type& type, std::span<const double> columns) {
  if (columns.size() == 1) {
    return to_decimal(columns[0]);
  }
  if (type.is_bits() && are_bits(columns)) {
    return word_value(columns).str();
  }
  std::string text = "[";
  for (const double column : columns) {
    text += (text.size() > 1 ? ", " : "") + to_decimal(column);
  }
  return text + "]";
}

std::vector<double> parse_port_value(const Port& port, std::string_view text) {
  if (!port.is_signed) {
    return parse_value(port.type, text);
  }
  if (auto columns = parse_word(port.type.columns(), true, text)) {
    return std::move(*columns);
  }
  throw InputError(fmt::format("{} is not a value of {}, which takes {}", in_quotes(text),
                               port_type_text(port), describe_words(port.type.columns(), true)));
}

std::string format_port_value(const Port& port, std::span<const double> columns) {
  if (port.is_signed && columns.back() == 1 && are_bits(columns)) {
    return (word_value(columns) - (Big(1) << columns.size())).str();
  }
  return format_value(port.type, columns);
}

}  // namespace relucc
