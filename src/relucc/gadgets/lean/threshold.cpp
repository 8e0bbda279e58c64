#include <limits>
#include <optional>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// Where t can be negative only, or never, or by one step only, or positive never.
std::optional<Affine> easy_threshold(Context& context, const Affine& t) {
  const Range range = context.range(t);
  const double unit = context.unit(t);
  if (range.low >= 0 || range.high < 0) {
    return Affine(range.low >= 0 ? 1 : 0);
  }
  if (range.high == 0) {
    return (1 / unit) * context.relu(t + unit);
  }
  if (range.low == -unit) {
    return 1 - (1 / unit) * context.relu(-t);
  }
  return std::nullopt;
}

// The least value of the range that the lower end admits, or infinity.
double first_admitted(const Range& range, End end) {
  if (end.value < range.low) {
    return range.low;
  }
  if (end.value > range.high || (end.value == range.high && end.is_open)) {
    return std::numeric_limits<double>::infinity();
  }
  const double below = std::floor(end.value / range.step()) * range.step();
  return below < end.value || end.is_open ? below + range.step() : below;
}

}  // namespace

// For t a multiple of g: [t ≥ 0] = (r(t + g) - r(t)) / g = 1 - (r(-t) - r(-t - g)) / g.
Affine nonnegative_at_once(Context& context, const Affine& t) {
  if (const std::optional<Affine> bit = easy_threshold(context, t)) {
    return *bit;
  }
  const Range range = context.range(t);
  const double unit = context.unit(t);
  const bool is_mirrored = range.high >= -range.low;
  const Affine side = is_mirrored ? -t - unit : t;
  const Affine upper = context.relu(side + unit);
  const Affine bit = context.bit((1 / unit) * (upper - context.relu(side)));
  return is_mirrored ? 1 - bit : bit;
}

// For t a multiple of g: [t ≥ 0] = r(1 - r(-t) / g). The bit is one neuron, so it scales freely.
Affine nonnegative(Context& context, const Affine& t, double scale) {
  if (const std::optional<Affine> bit = easy_threshold(context, t)) {
    return *bit;
  }
  if (context.options.shallow && (context.is_integer() || context.fits(t, 2 * scale))) {
    return nonnegative_at_once(context, t);
  }
  return context.relu(1 - (1 / context.unit(t)) * context.relu(-t));
}

// For x, a, b multiples of g: [a ≤ x ≤ b] = r(1 - (r(a - x) + r(x - b)) / g).
Affine within(Context& context, const Affine& x, End from, End to) {
  const Range range = context.range(x);
  const double first = first_admitted(range, from);
  const double last =
      -first_admitted({-range.high, -range.low, range.exponent}, {-to.value, to.is_open});
  if (first > last) {
    return 0;
  }
  if (first == range.low || last == range.high) {
    return nonnegative(context, first == range.low ? last - x : x - first);
  }
  if (context.options.shallow) {
    const Affine entered = nonnegative(context, x - first);
    return context.bit(entered - nonnegative(context, x - last - context.unit(x)));
  }
  if (first == last) {
    return all_zero(context, Word{x - first});
  }
  const Affine before = context.relu(first - x);
  return context.relu(1 - (1 / context.unit(x)) * (before + context.relu(x - last)));
}

// For whole numbers: all are 0 where r(1 - Σ |x|) is 1.
Affine all_zero(Context& context, std::span<const Affine> numbers) {
  Word verdicts;
  Word sizes;
  double reach = 0;
  const auto close_row = [&] {
    verdicts.push_back(context.relu(1 - sum(sizes)));
    sizes.clear();
    reach = 0;
  };
  for (const Affine& number : numbers) {
    const Range range = context.range(number);
    if (range.low > 0 || range.high < 0) {
      return 0;
    }
    const double unit = context.unit(number);
    const double size = range.magnitude() / unit * (range.low < 0 && range.high > 0 ? 3 : 1);
    if (!sizes.empty() && reach + size > context.capacity()) {
      close_row();
    }
    sizes.push_back((1 / unit) * magnitude(context, number));
    reach += size;
  }
  close_row();
  return all_of(context, verdicts);
}

}  // namespace relucc::gadgets
