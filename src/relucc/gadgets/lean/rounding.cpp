#include <algorithm>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// Rounding this down rounds x toward zero: for x < 0 on a grid g, ⌈x⌉ = ⌊x + 1 - g⌋.
Affine nudged_to_zero(Context& context, const Affine& x, double grid) {
  const Range range = context.range(x);
  if (range.step() >= grid || range.low >= 0) {
    return x;
  }
  const double nudge = grid - range.step();
  if (range.high <= 0) {
    return x + nudge;
  }
  return context.between(x + nudge * (1 - nonnegative(context, x, grid / range.step())),
                         std::min(range.low + nudge, 0.0), std::max(range.high, nudge));
}

Affine word_to_number(Context& context, Bits bits, const Range& range) {
  const auto kept = static_cast<std::size_t>(
      std::bit_width(static_cast<std::uint64_t>(std::max(range.high, 0.0))));
  const Affine low = clamped(context, joined(part_of(bits, 0, kept)), range.low, range.high);
  return bits.size() <= kept
             ? low
             : choose_number(context, any_of(context, bits.subspan(kept)), low, range.high);
}

// For -2^k ≤ x < 2^k, the digits of x + 2^k are its two's complement with the top one inverted.
Word number_to_word(Context& context, const Affine& number, std::size_t width) {
  const Affine x = nudged_to_zero(context, number, 1);
  const Range range = context.range(x);
  if (range.low >= 0) {
    return resized(digits_of(context, x), width);
  }
  const auto size = static_cast<std::uint64_t>(std::max(range.high, std::ceil(-range.low) - 1));
  const auto places = static_cast<std::size_t>(std::bit_width(size));
  Word bits = resized(digits_of(context, x + power_of_two(static_cast<int>(places))), places + 1);
  const Affine sign = 1 - bits.back();
  bits.back() = sign;
  bits.resize(width, sign);
  return bits;
}

}  // namespace

Affine rounded_down(Context& context, const Affine& x, double grid) {
  const Range range = context.range(x);
  if (range.step() >= grid) {
    return x;
  }
  const double low = std::floor(range.low / grid) * grid;
  return context.between(low + grid * joined(divide_by(context, x - low, grid).quotient), low,
                         std::floor(range.high / grid) * grid);
}

// On a grid g, ⌊x⌋ is odd where x - (1 - g) / 2 lies more than a half from every even number.
// Folding finds that distance with a neuron for each digit, where the digits themselves take two.
Affine is_odd(Context& context, const Affine& x) {
  const Range range = context.range(x);
  const double centre = (1 - std::min(range.step(), 1.0)) / 2;
  const Affine shifted = x - std::floor(range.low / 2) * 2;
  if (range.step() > 1) {
    return 0;
  }
  if (context.options.shallow || !context.fits(shifted, 4)) {
    return resized(digits_of(context, shifted), 1)[0];
  }
  const Affine moved = centre == 0 ? shifted : magnitude(context, shifted - centre);
  const Affine distance = distance_to_even(context, moved, context.range(moved).high);
  return centre == 0 ? distance : within(context, distance, {0.5}, {1});
}

// With T the modulus: x - T [x ≥ T] + T [x ≤ -T]. A threshold that cannot be reached is free.
Affine wrapped(Context& context, const Affine& x, const Type& type) {
  if (type.kind() != TypeKind::fixed) {
    return x;
  }
  const Range range = context.range(x);
  const double modulus = power_of_two(type.fraction() + 1);
  const double scale = modulus / context.unit(x);
  const Affine over = range.high < modulus ? 0 : nonnegative(context, x - modulus, scale);
  const Affine under = range.low > -modulus ? 0 : nonnegative(context, -x - modulus, scale);
  return context.between(x + modulus * (under - over), range.low < 0 ? type.range().low : 0,
                         range.high > 0 ? type.range().high : 0);
}

Word converted(Context& context, Bits value, const Type& from, const Type& to) {
  if (to.is_bits()) {
    return from.is_bits() ? resized(value, to.columns())
                          : number_to_word(context, value[0], to.columns());
  }
  const Range& range = to.range();
  if (from.is_bits()) {
    return {word_to_number(context, value, range)};
  }
  // The ends lie on the new grid, so clamping first changes nothing, and leaves fewer digits.
  const Affine inside = clamped(context, value[0], range.low, range.high);
  return {rounded_down(context, nudged_to_zero(context, inside, range.step()), range.step())};
}

}  // namespace relucc::gadgets
