#include <algorithm>

#include "relucc/circuit/properties.hpp"
#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

// r(1 - r(t)) is 1 for t ≤ 0, and 0 for t ≥ 1.
Affine is_not_positive(Context& context, const Affine& t) {
  return neuron(context, 1 - neuron(context, t));
}

// r(1 - slope r(t) - slope r(-t)) is 1 at t = 0, and 0 for |t| ≥ 1 / slope.
Affine spike(Context& context, const Affine& t, double slope) {
  const Affine above = neuron(context, t);
  const Range range = context.range(t);
  const Affine distance =
      claimed(context, above + neuron(context, -t), {0, range.magnitude(), range.exponent});
  return neuron(context, 1 - slope * distance);
}

// Lemma 12: [x < a] = r(1 - r(2^(q+1) (x - a) + 1)).
Affine below(Context& context, const Affine& x, double a, int q) {
  return is_not_positive(context, power_of_two(q + 1) * (x - a) + 1);
}

// Lemma 13: [a ≤ x ≤ b] = [x ≥ a] - [x ≥ b + ε], with ε = 2^-(q+1). The printed second bias adds ε
// where this adds 2^(q+1) ε, and so gives ε at x = b.
Affine in_closed(Context& context, const Affine& x, double a, double b, int q) {
  const Affine started = at_least(context, x, a, q);
  return as_bit(context, started - is_not_positive(context, power_of_two(q + 1) * (b - x) + 1));
}

// The least multiple of the step that is above `end`, or at it. Ends far outside the range are
// brought to its edge, where they mean the same and make no huge weight.
double first_from(double end, bool inclusive, const Range& range) {
  const double step = range.step();
  const double steps = std::clamp(end, range.low - step, range.high + step) / step;
  const double first = (inclusive ? std::ceil(steps) : std::floor(steps) + 1) * step;
  return std::clamp(first, range.low, range.high + step);
}

}  // namespace

// [x ≥ a] = r(1 - r(2^(q+1) (a - x))).
Affine at_least(Context& context, const Affine& x, double a, int q) {
  return is_not_positive(context, power_of_two(q + 1) * (a - x));
}

// As the corollary states it, with a second bias of 2^(q+1) (b - ε) + ε. Its proof would include b.
// That last ε takes q + 1 more bits. Where the format lacks them, with a few to spare for Lemma 15,
// the second term is plainly [x ≥ b].
Affine in_half_open(Context& context, const Affine& x, double a, double b, int q) {
  const Affine started = at_least(context, x, a, q);
  Affine short_of_end = power_of_two(q + 1) * (b - x);
  const double steps = std::ldexp(context.range(short_of_end).magnitude() + 1, q + 1);
  if (!context.is_integer() && 16 * steps <= context.capacity()) {
    short_of_end += power_of_two(-q - 1) - 1;
  }
  return as_bit(context, started - is_not_positive(context, short_of_end));
}

Affine interval_gate(Context& context, const Site& site) {
  const GateKind kind = site.gate.kind;
  const Affine& x = site.number(0);
  const Range& range = site.types[0].range();
  const int q = site.types[0].fraction();
  const bool has_low = has(kind, property::low_end);
  const bool holds_end = !has(kind, property::open_high);
  const bool is_strict = has_low ? has(kind, property::open_low) : holds_end;
  const double a = first_from(site.gate.parameters[0], !is_strict, range);
  if (!has(kind, property::both_ends)) {
    return has_low ? at_least(context, x, a, q) : below(context, x, a, q);
  }
  const double b = std::max(a, first_from(site.gate.parameters[1], !holds_end, range));
  if (holds_end) {
    return in_closed(context, x, a, exact_sum(b, -range.step()), q);
  }
  const Affine inside = in_half_open(context, x, a, b, q);
  return has(kind, property::negates) ? 1 - inside : inside;  // Corollary 7
}

// A spike at each coordinate, then a threshold at d on their sum. The printed spike stands at
// 2^q a instead of a.
Affine is_point(Context& context, Bits x, std::span<const double> point,
                std::span<const int> places) {
  const Word spikes = list_of(x.size(), [&](std::size_t k) {
    return spike(context, x[k] - point[k], power_of_two(places[k] + 1));
  });
  const Affine misses = neuron(context, static_cast<double>(x.size()) - sum(spikes));
  return neuron(context, 1 - power_of_two(std::ranges::max(places) + 1) * misses);
}

// A spike at each of 1, 3 and -1. The printed signs and biases put them elsewhere.
Affine mod2(Context& context, const Affine& x) {
  Affine odd;
  for (const double centre : {1.0, 3.0, -1.0}) {
    odd += spike(context, x - centre, 1);
  }
  return as_bit(context, odd);
}

}  // namespace relucc::gadgets::paper
