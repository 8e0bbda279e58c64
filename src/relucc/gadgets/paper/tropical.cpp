#include <algorithm>
#include <bit>

#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

Range lesser_range(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high), std::min(a.exponent, b.exponent)};
}

Range greater_range(const Range& a, const Range& b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high), std::min(a.exponent, b.exponent)};
}

// Equation (14): min(x, y) = y - r(y - x), where `next_y` is y after an identity network.
Affine lesser(Context& context, const Affine& x, const Affine& y, const Affine& next_y) {
  return claimed(context, next_y - neuron(context, y - x),
                 lesser_range(context.range(x), context.range(y)));
}

// max(x, y) = y + r(x - y), likewise.
Affine greater(Context& context, const Affine& x, const Affine& y, const Affine& next_y) {
  return claimed(context, next_y + neuron(context, x - y),
                 greater_range(context.range(x), context.range(y)));
}

}  // namespace

// A tournament, one layer a round.
Affine minimum(Context& context, Word values) {
  const auto bye = [&](const Affine& x) { return identity(context, x); };
  const auto match = [&](const Affine& x, const Affine& y) {
    return lesser(context, x, y, bye(y));
  };
  return tournament(std::move(values), match, bye);
}

Affine maximum(Context& context, Word values) {
  for (Affine& value : values) {
    value *= -1;
  }
  return -minimum(context, std::move(values));
}

std::size_t minimum_depth(std::size_t count) {
  return static_cast<std::size_t>(std::bit_width(count - 1));
}

// Three for each match, and at most one bye in each round.
double minimum_neurons(double count) { return 3 * (count - 1) + 2 * std::ceil(std::log2(count)); }

// The paper only cites a network. An odd-even transposition sort meets its bounds, and takes
// negative numbers too.
Affine median(Context& context, Word values) {
  const std::size_t count = values.size();
  for (std::size_t round = 0; round < count; ++round) {
    for (std::size_t k = 0; k < count; ++k) {
      if (k % 2 != round % 2 || k + 1 == count) {
        values[k] = identity(context, values[k]);
        continue;
      }
      const Affine x = values[k];
      const Affine y = values[k + 1];
      const Affine next_y = identity(context, y);
      values[k] = lesser(context, x, y, next_y);
      values[++k] = greater(context, x, y, next_y);
    }
  }
  return 0.5 * (values[(count - 1) / 2] + values[count / 2]);
}

// The median m of bits is 0, 1/2 or 1, and 2 r(m) - 2 r(m - 1/2) is 1 unless it is 0. The printed
// second bias, -1, sends 1 to 2.
Affine majority(Context& context, Word bits) {
  const Affine middle = median(context, std::move(bits));
  const Affine positive = neuron(context, middle);
  return as_bit(context, 2 * positive - 2 * neuron(context, middle - 0.5));
}

// Equation (16): the least r(φ(x, y)). The proof's last display has r(φ - 1), which is always 0.
Affine for_all(Context& context, Bits copies) { return minimum(context, neurons(context, copies)); }

// ∃ φ = ¬ ∀ ¬ φ.
Affine exists(Context& context, Bits copies) { return 1 - for_all(context, inverted(copies)); }

}  // namespace relucc::gadgets::paper
