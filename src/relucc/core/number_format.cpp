#include "relucc/core/number_format.hpp"

#include <fmt/format.h>

#include <limits>

#include "relucc/core/error.hpp"

namespace relucc {

const FormatTraits& traits(NumberFormat format) {
  constexpr double largest = std::numeric_limits<double>::max();
  static constexpr std::array<FormatTraits, number_formats.size()> table{{
      {"int8", true, 7, 0, -128, 127},
      {"int16", true, 15, 0, -32768, 32767},
      {"bfloat16", false, 8, -133, -0x1.fep127, 0x1.fep127},
      {"float16", false, 11, -24, -65504, 65504},
      {"tf32", false, 11, -136, -0x1.ffcp127, 0x1.ffcp127},
      {"float32", false, 24, -149, -0x1.fffffep127, 0x1.fffffep127},
      {"float64", false, 53, -1074, -largest, largest},
  }};
  return table[static_cast<std::size_t>(format)];
}

NumberFormat parse_number_format(std::string_view name) {
  std::string names;
  for (const NumberFormat format : number_formats) {
    if (to_string(format) == name) {
      return format;
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", to_string(format));
  }
  throw InputError(
      fmt::format("{} is not a number format; choose from {}", in_quotes(name), names));
}

}  // namespace relucc
