#include <algorithm>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lengths.hpp"

namespace relucc::gadgets {
namespace {

// |x| = x + 2 r(-x) = r(x) + r(-x). The first is a neuron less, and its terms reach further.
Affine magnitude_from(Context& context, const Affine& x, const Affine& shortfall) {
  const Range range = context.range(x);
  const bool has_room = context.is_integer() || context.fits(x, 3);
  return context.between(has_room ? x + 2 * shortfall : context.relu(x) + shortfall, 0,
                         range.magnitude());
}

}  // namespace

// For 0 ≤ x ≤ C and a bit b: b x = r(x - C (1 - b)) = x - r(x - C b).
Affine gated(Context& context, const Affine& bit, const Affine& x) {
  const Range range = context.range(x);
  if (bit.is_constant() || range.low == range.high) {
    return bit.is_constant() ? bit.bias() * x : range.low * bit;
  }
  if (range.high <= 0) {
    return -gated(context, bit, -x);
  }
  if (range.low < 0) {
    return context.between(gated(context, bit, x - range.low) + range.low * bit, range.low,
                           range.high);
  }
  // In the first form x and C b add up before the bias takes C away, unless b is 1 - a neuron.
  if (context.is_integer() || context.fits(x, 2) || bit.bias() != 0) {
    return context.relu(x - range.high * (1 - bit));
  }
  return context.between(x - context.relu(x - range.high * bit), 0, range.high);
}

Affine choose_number(Context& context, const Affine& select, const Affine& a, const Affine& b) {
  if (select.is_constant()) {
    return select.bias() != 0 ? b : a;
  }
  const Range first = context.range(a);
  const Range second = context.range(b);
  const double low = std::min(first.low, second.low);
  const double high = std::max(first.high, second.high);
  const double unit = std::min(context.unit(a), context.unit(b));
  Affine result;
  if (4 * std::max({high - low, high, -low}) > context.capacity() * unit) {
    result = gated(context, select, b);
    result += gated(context, 1 - select, a);
  } else if (estimated_length(context, a) <= estimated_length(context, b)) {
    result = a + gated(context, select, b - a);
  } else {
    result = b + gated(context, 1 - select, a - b);
  }
  return context.between(result, low, high);
}

Affine magnitude(Context& context, const Affine& x) {
  const Range range = context.range(x);
  if (range.low >= 0 || range.high <= 0) {
    return range.low >= 0 ? x : -x;
  }
  return magnitude_from(context, x, context.relu(-x));
}

// x + r(low - x) - r(x - high).
Affine clamped(Context& context, const Affine& x, double low, double high) {
  const Range range = context.range(x);
  if (range.high <= low || range.low >= high || low == high) {
    return range.high <= low ? low : high;
  }
  Affine result = range.low < low ? low + context.relu(x - low) : x;
  if (range.high > high) {
    result -= context.relu(x - high);
  }
  return context.between(result, std::max(low, range.low), std::min(high, range.high));
}

// For x a multiple of g: [x < 0] = 1 - r(1 - r(-x) / g), which shares r(-x) with the magnitude.
SignedNumber split_sign(Context& context, const Affine& x) {
  const Range range = context.range(x);
  if (range.low >= 0 || range.high < 0) {
    return {range.low >= 0 ? 0 : 1, magnitude(context, x)};
  }
  const Affine shortfall = context.relu(-x);
  const Affine negative = 1 - context.relu(1 - (1 / context.unit(x)) * shortfall);
  return {negative, range.high == 0 ? -x : magnitude_from(context, x, shortfall)};
}

// s (1 - 2n) = s - 2 n s = (1 - n) s - n s. The first is a neuron less, and reaches further.
Affine with_sign(Context& context, const SignedNumber& number) {
  const auto& [negative, size] = number;
  if (negative.is_constant()) {
    return (1 - 2 * negative.bias()) * size;
  }
  const double most = context.range(size).high;
  const Affine taken = gated(context, negative, size);
  const bool has_room = context.is_integer() || context.fits(size, 2);
  return context.between(has_room ? size - 2 * taken : gated(context, 1 - negative, size) - taken,
                         -most, most);
}

}  // namespace relucc::gadgets
