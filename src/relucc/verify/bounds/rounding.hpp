#pragma once

#include <cmath>
#include <limits>

#include "relucc/core/exact.hpp"

// Bounds that err on the safe side. An operand may be infinite, and then so may the result.

namespace relucc::verification {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Whether the value is ±2^k, with a reciprocal that a double holds.
[[nodiscard]] inline bool is_power_of_two(double value) {
  const int exponent = grid_exponent(value);
  return std::abs(exponent) < 1000 && std::abs(value) == power_of_two(exponent);
}

/// At least a + b.
[[nodiscard]] inline double sum_up(double a, double b) {
  const double sum = a + b;
  if (std::isnan(sum)) {
    return infinity;
  }
  return sum_error(a, b) <= 0 ? sum : std::nextafter(sum, infinity);
}
[[nodiscard]] inline double sum_down(double a, double b) { return -sum_up(-a, -b); }

/// At least a · b.
[[nodiscard]] inline double product_up(double a, double b) {
  if (a == 0 || b == 0) {
    return 0;
  }
  return product_is_exact(a, b) ? a * b : std::nextafter(a * b, infinity);
}
[[nodiscard]] inline double product_down(double a, double b) { return -product_up(-a, b); }

/// The largest multiple of 2^exponent that is at most `value`, or failing that `value` itself.
[[nodiscard]] inline double floor_to_grid(double value, int exponent) {
  if (!std::isfinite(value) || grid_exponent(value) >= exponent) {
    return value;
  }
  if (std::abs(value) < power_of_two(exponent)) {
    return value > 0 ? 0 : (exponent < 1000 ? -power_of_two(exponent) : value);
  }
  const double floor = std::ldexp(std::floor(std::ldexp(value, -exponent)), exponent);
  return std::isfinite(floor) ? floor : value;
}
[[nodiscard]] inline double ceil_to_grid(double value, int exponent) {
  return -floor_to_grid(-value, exponent) + 0.0;
}

}  // namespace relucc::verification
