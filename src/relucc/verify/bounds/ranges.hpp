#pragma once

#include <algorithm>

#include "relucc/core/range.hpp"
#include "relucc/verify/bounds/rounding.hpp"

// A Range here is the set that Range::contains tests, so its ends may be infinite.

namespace relucc::verification {

/// The exponent of a range whose values lie on no grid that we know of.
inline constexpr int no_grid = -(1 << 28);

/// Claims nothing.
inline constexpr Range any_range{-infinity, infinity, no_grid};

[[nodiscard]] inline Range point_range(double value) {
  return {value, value, grid_exponent(value)};
}

/// Widens `sum` to hold sum + weight · x for every x in `range`.
inline void add_scaled(Range& sum, double weight, const Range& range) {
  if (weight == 0) {
    return;
  }
  sum.low = sum_down(sum.low, product_down(weight, weight > 0 ? range.low : range.high));
  sum.high = sum_up(sum.high, product_up(weight, weight > 0 ? range.high : range.low));
  const int exponent = grid_exponent(weight) + range.exponent;
  sum.exponent = exponent < no_grid / 2 ? no_grid : std::min(sum.exponent, exponent);
}

/// Holds a · b.
[[nodiscard]] inline Range product_range(const Range& a, const Range& b) {
  Range range{infinity, -infinity, std::clamp(a.exponent + b.exponent, no_grid, coarsest_exponent)};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) {
      range.low = std::min(range.low, product_down(x, y));
      range.high = std::max(range.high, product_up(x, y));
    }
  }
  return range;
}

/// The values in both, with the ends moved onto the grid.
[[nodiscard]] inline Range intersection(const Range& a, const Range& b) {
  const int exponent = std::min(std::max(a.exponent, b.exponent), coarsest_exponent);
  const Range range{ceil_to_grid(std::max(a.low, b.low), exponent),
                    floor_to_grid(std::min(a.high, b.high), exponent), exponent};
  return range.low == range.high ? point_range(range.low) : range;
}

[[nodiscard]] inline bool lies_within(const Range& inner, const Range& outer) {
  return inner.low >= outer.low && inner.high <= outer.high &&
         (inner.exponent >= outer.exponent || (inner.low == 0 && inner.high == 0));
}

/// Whether `low` and `high` are the only two values.
[[nodiscard]] inline bool is_two_valued(const Range& range) {
  return range.low < range.high && std::isfinite(range.step()) &&
         sum_up(range.high, -range.low) == range.step() &&
         grid_exponent(range.low) >= range.exponent;
}

}  // namespace relucc::verification
