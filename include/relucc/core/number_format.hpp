#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace relucc {

enum class NumberFormat : std::uint8_t { int8, int16, bfloat16, float16, tf32, float32, float64 };

/// Every format, in the order of the command line's help.
inline constexpr std::array number_formats{
    NumberFormat::int8, NumberFormat::int16,   NumberFormat::bfloat16, NumberFormat::float16,
    NumberFormat::tf32, NumberFormat::float32, NumberFormat::float64};

struct FormatTraits {
  std::string_view name;
  bool is_integer;
  /// Every integer below 2^precision in magnitude is representable.
  int precision;
  /// The smallest positive value is 2^finest_exponent.
  int finest_exponent;
  double lowest;
  double highest;
};

[[nodiscard]] const FormatTraits& traits(NumberFormat format);
[[nodiscard]] inline std::string_view to_string(NumberFormat format) { return traits(format).name; }
/// Throws InputError, listing the names.
[[nodiscard]] NumberFormat parse_number_format(std::string_view name);

}  // namespace relucc
