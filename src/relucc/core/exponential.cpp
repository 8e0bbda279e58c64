#include "relucc/core/exponential.hpp"

#include <algorithm>
#include <cmath>

#include "relucc/core/big.hpp"

namespace relucc {
namespace {

// floor(2^q e^(x / 2^q)), by Taylor's series with 320 binary places. e^x is irrational for x ≠ 0,
// and too few values of x exist for one to come within the series' error of a grid point.
std::int64_t exp_by_series(std::int64_t x, int q) {
  constexpr int places = 320;
  Big total = 0;
  Big term = Big(1) << places;
  for (int n = 1; term != 0; ++n) {
    total += term;
    term = term * x / (Big(n) << q);
  }
  return (total >> (places - q)).convert_to<std::int64_t>();
}

std::int64_t fixed_largest(int q) { return (std::int64_t{1} << (2 * q + 1)) - 1; }

}  // namespace

std::int64_t fixed_exp(std::int64_t x, int q) {
  const double estimate = std::ldexp(std::exp(std::ldexp(static_cast<double>(x), -q)), q);
  if (estimate >= 2 * static_cast<double>(fixed_largest(q))) {
    return fixed_largest(q);
  }
  // The library's exp decides only where an error of thousands of ulps would not matter.
  const double margin = estimate * 0x1p-40;
  const bool is_clear = std::floor(estimate - margin) == std::floor(estimate + margin);
  return std::min(fixed_largest(q),
                  is_clear ? static_cast<std::int64_t>(estimate) : exp_by_series(x, q));
}

std::int64_t fixed_log(std::int64_t x, int q) {
  const std::int64_t one = std::int64_t{1} << q;
  if (x <= 0 || x == one) {
    return x == one ? 0 : -fixed_largest(q);
  }
  // Finds the last k with e^k < x, which for x on the grid is floor(e^k) < x.
  auto k = static_cast<std::int64_t>(
      std::ldexp(std::log(std::ldexp(static_cast<double>(x), -q)), q) + 2);
  while (fixed_exp(k, q) >= x) {
    --k;
  }
  return x < one ? k + 1 : k;
}

}  // namespace relucc
