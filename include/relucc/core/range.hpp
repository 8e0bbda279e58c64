#pragma once

#include <algorithm>

#include "relucc/core/exact.hpp"

namespace relucc {

/// The multiples of 2^exponent from `low` to `high`.
struct Range {
  double low = 0;
  double high = 0;
  int exponent = 0;

  [[nodiscard]] double step() const { return power_of_two(exponent); }
  [[nodiscard]] double magnitude() const { return std::max(-low, high); }
  [[nodiscard]] bool contains(double value) const {
    return value >= low && value <= high && grid_exponent(value) >= exponent;
  }
  friend bool operator==(const Range&, const Range&) = default;
};

inline constexpr Range bit_range{0, 1, 0};

/// The range of relu(x), for x in `range`.
[[nodiscard]] inline Range rectified(const Range& range) {
  return {std::max(range.low, 0.0), std::max(range.high, 0.0), range.exponent};
}

}  // namespace relucc
