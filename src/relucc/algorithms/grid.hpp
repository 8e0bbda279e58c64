#pragma once

#include <cmath>

#include "relucc/algorithms/functions.hpp"
#include "relucc/core/limits.hpp"

namespace relucc {

/// Toward zero, onto the multiples of 2^-precision. Never -0.
[[nodiscard]] inline double round_to_grid(double value, int precision) {
  return std::ldexp(std::trunc(std::ldexp(value, precision)), -precision) + 0.0;
}

void check_precision(int precision);

/// The function's values at a point. Throws InputError unless they are finite, and there are
/// `count` of them; a count of 0 takes any number but none.
[[nodiscard]] std::vector<double> checked_values(const RealFunction& function,
                                                 std::span<const double> point, std::size_t count);

}  // namespace relucc
