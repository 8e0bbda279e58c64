#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "relucc/core/error.hpp"

// Every weight ends up in a file as a float, so the compiler keeps dyadic rationals in doubles and
// checks each operation, instead of carrying a wider type that the file could not hold.

namespace relucc {

/// An operation whose true result a double cannot hold.
class InexactError : public InputError {
 public:
  InexactError() : InputError("a value needs more than the 53 bits of float64") {}
};

/// Stands for the grid of the number zero, which lies on every grid.
inline constexpr int coarsest_exponent = 4096;

/// The largest e for which the finite `value` is a multiple of 2^e.
[[nodiscard]] inline int grid_exponent(double value) {
  if (value == 0) {
    return coarsest_exponent;
  }
  const auto raw = std::bit_cast<std::uint64_t>(value);
  const auto biased = static_cast<int>((raw >> 52U) & 0x7ffU);
  return (biased == 0 ? 1 : biased) - 1075 + std::countr_zero(raw | (std::uint64_t{1} << 52U));
}

[[nodiscard]] inline double power_of_two(int exponent) {
  if (exponent < -1022 || exponent > 1023) {
    return std::ldexp(1.0, exponent);
  }
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

/// What rounding took from a + b (Knuth's two-sum); NaN on overflow.
[[nodiscard]] inline double sum_error(double a, double b) {
  const double sum = a + b;
  const double part = sum - a;
  return (a - (sum - part)) + (b - part);
}

/// Whether a * b, as computed in doubles, is the true product.
[[nodiscard]] inline bool product_is_exact(double a, double b) {
  if (a == 0 || b == 0) {
    return true;
  }
  // Odd times odd is odd, so rounding shows as a coarser grid than the factors' grids give.
  const double product = a * b;
  return std::isfinite(product) && grid_exponent(product) == grid_exponent(a) + grid_exponent(b);
}

[[nodiscard]] inline double exact_sum(double a, double b) {
  if (sum_error(a, b) != 0) {
    throw InexactError();
  }
  return a + b;
}

[[nodiscard]] inline double exact_product(double a, double b) {
  if (!product_is_exact(a, b)) {
    throw InexactError();
  }
  return a * b;
}

/// Every digit of a finite double, with no exponent: "-1.25", "3".
[[nodiscard]] std::string to_decimal(double value);

/// Reads "-1.25", "+3", "2.5e3", "0xff" or "0b101". Empty unless the text is such a number and a
/// double holds it exactly, so "0.1" is empty.
[[nodiscard]] std::optional<double> parse_exact(std::string_view text);

}  // namespace relucc
