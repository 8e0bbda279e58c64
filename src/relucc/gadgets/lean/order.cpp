#include <algorithm>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"
#include "relucc/gadgets/lengths.hpp"

namespace relucc::gadgets {
namespace {

// min(a, b) = a - r(a - b). The result keeps the terms of a, so the shorter form takes that place:
// otherwise a value that is improved again and again would grow by a term each time. But the
// minimum and the maximum of one pair share their neuron.
Affine lesser(Context& context, const Affine& a, const Affine& b) {
  const Range first = context.range(a);
  const Range second = context.range(b);
  if (first.high <= second.low || second.high <= first.low) {
    return first.high <= second.low ? a : b;
  }
  const bool is_shorter = estimated_length(context, a) < estimated_length(context, b);
  const bool keeps_a = is_shorter != context.draft.has_relu(is_shorter ? b - a : a - b);
  const Affine& kept = keeps_a ? a : b;
  return context.between(kept - context.relu(kept - (keeps_a ? b : a)),
                         std::min(first.low, second.low), std::min(first.high, second.high));
}

// With e = r(a - b), the two in order are a - e and b + e.
void exchange(Context& context, Affine& a, Affine& b) {
  const Range first = context.range(a);
  const Range second = context.range(b);
  const Affine excess = context.relu(a - b);
  a = context.between(a - excess, std::min(first.low, second.low),
                      std::min(first.high, second.high));
  b = context.between(b + excess, std::max(first.low, second.low),
                      std::max(first.high, second.high));
}

using Comparator = std::pair<std::size_t, std::size_t>;

// Batcher's merge exchange (Knuth, algorithm 5.2.2 M), which sorts any count.
std::vector<Comparator> sorting_comparators(std::size_t count) {
  std::vector<Comparator> comparators;
  const std::size_t top = std::bit_ceil(count) / 2;
  for (std::size_t bit = top; bit > 0; bit /= 2) {
    std::size_t distance = bit;
    std::size_t side = 0;
    for (std::size_t span = top; distance > 0; span /= 2) {
      for (std::size_t k = 0; k + distance < count; ++k) {
        if ((k & bit) == side) {
          comparators.emplace_back(k, k + distance);
        }
      }
      distance = span - bit;
      side = bit;
    }
  }
  return comparators;
}

// Only those on which the middle places depend.
std::vector<Comparator> median_comparators(std::size_t count) {
  std::vector<Comparator> all = sorting_comparators(count);
  std::ranges::reverse(all);
  std::vector<bool> needed(count);
  needed[(count - 1) / 2] = true;
  needed[count / 2] = true;
  std::vector<Comparator> kept;
  for (const auto& [low, high] : all) {
    if (needed[low] || needed[high]) {
      needed[low] = true;
      needed[high] = true;
      kept.emplace_back(low, high);
    }
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

// A tournament and a chain take the same neurons. The tournament is shallower, but all its first
// round reads the operands at once, too early for the copies that shorten long ones.
Affine least_number(Context& context, Word numbers) {
  constexpr std::size_t longest_chain = 16;
  const auto is_short = [&](const Affine& x) { return estimated_length(context, x) <= 1; };
  const std::size_t group =
      context.options.shallow || std::ranges::all_of(numbers, is_short) ? 2 : longest_chain;
  while (numbers.size() > 1) {
    Word winners;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      if (k % group == 0) {
        winners.push_back(numbers[k]);
      } else {
        winners.back() = lesser(context, winners.back(), numbers[k]);
      }
    }
    numbers = std::move(winners);
  }
  return numbers[0];
}

Affine greatest_number(Context& context, Word numbers) {
  for (Affine& number : numbers) {
    number *= -1;
  }
  return -least_number(context, std::move(numbers));
}

Affine median_number(Context& context, Word numbers, const Type& type) {
  const std::size_t count = numbers.size();
  // The mean of two needs no order.
  for (const auto& [low, high] : median_comparators(count == 2 ? 1 : count)) {
    exchange(context, numbers[low], numbers[high]);
  }
  if (count % 2 == 1) {
    return numbers[count / 2];
  }
  const Affine total = numbers[count / 2 - 1] + numbers[count / 2];
  const double step = type.range().step();
  if (context.range(total).step() > step) {
    return 0.5 * total;
  }
  // An odd number of steps moves one toward zero before it is halved.
  const SignedNumber split = split_sign(context, total);
  const Affine odd = is_odd(context, (1 / step) * split.size);
  const Affine even = total - step * (odd - 2 * gated(context, split.negative, odd));
  return context.draft.claim(0.5 * even, type.range());
}

}  // namespace relucc::gadgets
