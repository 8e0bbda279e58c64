#include <algorithm>
#include <numbers>

#include "relucc/core/exponential.hpp"
#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/tables.hpp"

namespace relucc::gadgets {
namespace {

// Each distinct value takes a weight.
void check_curve_size(std::int64_t values) {
  constexpr std::int64_t most = std::int64_t{1} << 24;
  if (values > most) {
    throw InputError("it has " + std::to_string(values) + " values to list, and the limit is " +
                     std::to_string(most) + "; use a smaller q");
  }
}

// How many of the ascending corners the whole number x has reached. The first thresholds find its
// block of corners. Each of the others tests one place in a block, against a corner that is linear
// in the first ones.
Affine corners_reached(Context& context, const Affine& x, std::span<const double> corners) {
  const double beyond = context.range(x).high + 1;
  const auto block = static_cast<std::size_t>(std::sqrt(static_cast<double>(corners.size()))) + 1;
  const auto corner = [&](std::size_t k) { return k < corners.size() ? corners[k] : beyond; };
  Word passed;
  for (std::size_t last = block - 1; last < corners.size(); last += block) {
    passed.push_back(nonnegative(context, x - corners[last], beyond * static_cast<double>(block)));
  }
  Word counts{static_cast<double>(block) * sum(passed)};
  for (std::size_t place = 0; place + 1 < block; ++place) {
    Word terms{corner(place)};
    for (std::size_t k = 0; k < passed.size(); ++k) {
      terms.push_back((corner(place + (k + 1) * block) - corner(place + k * block)) * passed[k]);
    }
    counts.push_back(nonnegative(context, x - sum(terms), static_cast<double>(corners.size())));
  }
  return context.between(sum(counts), 0, static_cast<double>(corners.size()));
}

}  // namespace

// Outside a short stretch e^x is 0 or saturated, so only that stretch is listed.
Affine exponential(Context& context, const Affine& x, const Type& type) {
  const int q = type.fraction();
  const double step = type.range().step();
  const Range range = context.range(x);
  const auto end = [&](double doublings, double margin) {
    return std::clamp(std::trunc(doublings * std::numbers::ln2 / step) + margin, range.low / step,
                      range.high / step);
  };
  const double first = end(-q, -2);
  const double last = end(q + 1, 2);
  check_curve_size(static_cast<std::int64_t>(last - first));
  std::vector<double> values;
  for (auto k = static_cast<std::int64_t>(first); k <= static_cast<std::int64_t>(last); ++k) {
    values.push_back(step * static_cast<double>(fixed_exp(k, q)));
  }
  return value_by_rank(context, clamped(context, (1 / step) * x, first, last) - first, values,
                       type);
}

// In steps, ln x reaches k > 0 at the first x above e^k, and since it rounds toward zero, reaches
// k ≤ 0 at the first x above e^(k-1).
Affine logarithm(Context& context, const Affine& x, const Type& type) {
  const int q = type.fraction();
  const double step = type.range().step();
  const Range range = context.range(x);
  if (range.high <= 0) {
    return type.range().low;
  }
  const std::int64_t first =
      fixed_log(static_cast<std::int64_t>(std::max(range.low / step, 1.0)), q);
  const std::int64_t last = fixed_log(static_cast<std::int64_t>(range.high / step), q);
  check_curve_size(last - first);
  std::vector<double> corners;
  for (std::int64_t k = first + 1; k <= last; ++k) {
    corners.push_back(static_cast<double>(fixed_exp(k > 0 ? k : k - 1, q) + 1));
  }
  const Affine steps = (1 / step) * context.relu(x);
  const double least = step * static_cast<double>(first);
  const Affine undefined = context.relu(1 - steps);
  const Affine rise = step * corners_reached(context, steps, corners);
  return least + rise + (type.range().low - least) * undefined;
}

}  // namespace relucc::gadgets
