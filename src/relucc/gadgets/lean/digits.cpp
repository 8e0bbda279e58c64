#include <algorithm>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lengths.hpp"

namespace relucc::gadgets {
namespace {

// Every digit's test reads the whole number, so a long one is worth a neuron and a layer.
constexpr std::size_t most_repeated_terms = 256;

// Takes the next `count` digits off the remainder, the lowest of them worth `weight`. One threshold
// stands at each multiple of the weight, and a digit steps up or down where its own value does.
void take_digits(Context& context, Division& division, std::size_t place, std::size_t count,
                 double weight) {
  const Affine rest = division.remainder;
  const double unit = std::min(context.unit(rest), power_of_two(grid_exponent(weight)));
  const std::size_t values = std::size_t{1} << count;
  Word reached;
  for (std::size_t value = 1; value < values; ++value) {
    reached.push_back(nonnegative(context, rest - static_cast<double>(value) * weight,
                                  static_cast<double>(values) * weight / unit));
  }
  for (std::size_t digit = 0; digit < count; ++digit) {
    Word steps;
    for (std::size_t value = std::size_t{1} << digit; value < values; value += 1U << digit) {
      steps.push_back(((value >> digit) % 2 == 1 ? 1 : -1) * reached[value - 1]);
    }
    division.quotient[place + digit] = context.bit(sum(steps));
  }
  division.remainder = context.between(rest - weight * sum(reached), 0, weight - unit);
}

}  // namespace

// From the top: the digit is [x ≥ w], and x - w · digit is then below w.
Division divide_by(Context& context, const Affine& x, double divisor) {
  const double most = context.range(x).high;
  std::size_t places = 0;
  while (std::ldexp(divisor, static_cast<int>(places)) <= most) {
    ++places;
  }
  const bool is_long =
      !context.options.shallow && estimated_length(context, x) * places > most_repeated_terms;
  Division division{Word(places), is_long ? context.draft.held(x) : context.single(x)};
  const std::size_t stride = context.options.shallow ? 3 : 1;
  while (places > 0) {
    const std::size_t count = (places - 1) % stride + 1;
    places -= count;
    take_digits(context, division, places, count, std::ldexp(divisor, static_cast<int>(places)));
  }
  return division;
}

}  // namespace relucc::gadgets
