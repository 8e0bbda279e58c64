#include "relucc/runtime/lowering/sum_gates.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "relucc/runtime/lowering/arithmetic.hpp"
#include "relucc/runtime/lowering/tables.hpp"

namespace relucc::planes {
namespace {

Bounds within(Bounds a, Bounds b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }

/// The least m with -2^m <= t < 2^m. Digit m of t + 2^m is 1 just if t >= 0, and the rest are t's.
std::size_t sign_place(Bounds bounds) {
  return std::max(digit_count(bounds.high), digit_count(-bounds.low - 1));
}

/// A bit that can cancel all the rest of a ReLU's sum is a switch, and no part of the arithmetic.
struct Switched {
  explicit Switched(const Sum& sum) : rest{{}, sum.constant} {
    const Whole most = sum.bounds().high;
    for (const auto& [node, weight] : sum.addends) {
      if (std::abs(weight) >= most) {
        switches.push_back(Literal::of(node, weight < 0));
        rest.constant += std::max<Whole>(weight, 0);
      } else {
        rest.addends.push_back({node, weight});
      }
    }
  }

  std::vector<Literal> switches;
  /// The sum where all the switches are on.
  Sum rest;
};

bool is_difference(const Sum& sum) {
  // Small enough that a reader's weight cannot make these overflow.
  constexpr Whole largest = Whole{1} << 24U;
  std::array<std::uint64_t, 2> places{};
  for (const Addend& addend : sum.addends) {
    const auto size = static_cast<std::uint64_t>(std::abs(addend.weight));
    std::uint64_t& taken = places[addend.weight < 0 ? 1 : 0];
    if (size > largest || !std::has_single_bit(size) || (taken & size) != 0) {
      return false;
    }
    taken |= size;
  }
  return std::popcount(places[0] & places[1]) > std::ssize(sum.addends) / 3 &&
         std::abs(sum.constant) <= largest;
}

}  // namespace

bool is_switched_difference(const Sum& sum) {
  const Switched parts(sum);
  return !parts.switches.empty() && is_difference(parts.rest);
}

bool SumGates::has_table(const Sum& sum) const {
  return Cases::of(sum.addends, numbers_, truth_inputs) || wide_table(sum);
}

Lookup SumGates::rectified_table(const Sum& sum, Whole high) const {
  Lookup lookup;
  if (std::optional<Cases> cases = Cases::of(sum.addends, numbers_, truth_inputs)) {
    cases->take_every_pattern();
    lookup = {cases->bits, cases->totals(sum, numbers_)};
  } else if (std::optional<Lookup> table = wide_table(sum)) {
    lookup = std::move(*table);
  }
  for (Whole& value : lookup.values) {
    value = std::clamp<Whole>(value, 0, high);
  }
  return lookup;
}

bool SumGates::tabulate_digits(Number& number) {
  const auto [low, high] = number.claim;
  const std::size_t count = digit_count(high - low);
  if (count > truth_inputs) {
    return false;
  }
  number.sum = from_digits(all_digits(number.sum, -low, count));
  number.sum.constant += low;
  number.lookup = rectified_table(number.sum, high);
  return true;
}

std::optional<Literal> SumGates::by_cases(const Sum& sum, const auto& sign_of) {
  std::optional<Cases> cases = Cases::of(sum.addends, numbers_, Cases::most_bits);
  if (!cases) {
    return std::nullopt;
  }
  if (cases->bits.size() <= 3 || !cases->take_patterns(graph_, window_)) {
    if (cases->bits.size() > truth_inputs) {
      return std::nullopt;
    }
    cases->take_every_pattern();
  }
  std::vector<Whole> signs = cases->totals(sum, numbers_);
  std::ranges::transform(signs, signs.begin(), sign_of);
  return cases->build(graph_, signs);
}

Literal SumGates::as_bit(const Sum& sum) {
  const auto small = by_cases(sum, [](Whole total) {
    return total == 1 ? 1 : total == 0 ? -1 : 0;
  });
  const Literal bit = small ? *small : low_digits(sum, 0, 1)[0];
  identities_.record(sum, from_digits({&bit, 1}));
  return bit;
}

Literal SumGates::reaches_one(const Sum& sum, Bounds claim) {
  // One gate is best left exactly as the sum has it, so that its readers can see what it implies.
  const auto sign_of = [&](Whole total) {
    const bool is_free = sum.addends.size() > 3 && (total < claim.low || total > claim.high);
    return is_free ? 0 : total > 0 ? 1 : -1;
  };
  if (const std::optional<Literal> bit = by_cases(sum, sign_of)) {
    return *bit;
  }
  if (!wide_table(sum)) {
    if (const std::optional<Literal> bit = decide_positive(graph_, sum)) {
      return *bit;
    }
    claim = within(claim, sum.bounds());
  }
  const std::size_t sign = sign_place({claim.low - 1, claim.high - 1});
  return all_digits(sum, (Whole{1} << sign) - 1, sign + 1).back();
}

Literal SumGates::is_positive(Literal value) {
  Number* const number = numbers_.find(value.signal());
  if (number != nullptr && !number->is_positive) {
    number->is_positive = reaches_one(number->sum, number->claim);
  }
  return number != nullptr ? *number->is_positive : value;
}

Sum SumGates::in_bits(const Sum& sum) {
  Sum result{{}, sum.constant};
  for (const Addend& addend : sum.addends) {
    Number* const number = numbers_.find(addend.node);
    if (number == nullptr) {
      result.addends.push_back(addend);
      continue;
    }
    if (!number->in_bits) {
      const std::size_t count = digit_count(number->claim.high);
      number->in_bits = number->lookup.values.empty()
                            ? rectified_in_bits(*number)
                            : from_digits(look_up(graph_, number->lookup, 0, count));
    }
    result.add(*number->in_bits, addend.weight);
  }
  result.tidy();
  return result;
}

std::optional<Lookup> SumGates::wide_table(const Sum& sum) const {
  return Cases::of(sum.addends, numbers_, truth_inputs) ? std::nullopt
                                                        : tabulate_behind(graph_, sum, numbers_);
}

std::vector<Literal> SumGates::low_digits(const Sum& sum, Whole shift, std::size_t count) {
  const std::optional<Lookup> table = wide_table(sum);
  return table ? look_up(graph_, *table, shift, count) : add_up(graph_, sum, shift, count);
}

std::vector<Literal> SumGates::all_digits(const Sum& sum, Whole shift, std::size_t count) {
  std::vector<Literal> digits = low_digits(sum, shift, count);
  Sum shorter = from_digits(digits);
  shorter.constant -= shift;
  identities_.record(sum, shorter);
  return digits;
}

Sum SumGates::rectified_in_bits(const Number& number) {
  const auto [switches, rest] = Switched(number.sum);
  Literal is_on = one;
  for (const Literal each : switches) {
    is_on = graph_.make_and(is_on, each);
  }
  const Bounds claim = within(number.claim, rest.bounds());
  const bool is_signed = claim.low < 0;
  // Two words stay two, since in a - r(a - b) each pair of their digits becomes one choice.
  const bool stays_two = (is_signed || !switches.empty()) && is_difference(rest);
  const std::size_t sign = sign_place(claim);
  const Whole shift = is_signed ? Whole{1} << sign : 0;
  const std::size_t count = is_signed ? sign + 1 : stays_two ? 0 : sign;
  // With a switch off, the rest may leave its claim, and so have more digits than these.
  std::vector<Literal> digits = switches.empty() && !stays_two ? all_digits(rest, shift, count)
                                                               : add_up(graph_, rest, shift, count);
  if (is_signed) {
    is_on = graph_.make_and(is_on, digits.back());
  }
  Sum gated;
  if (stays_two) {
    gated.add(is_on, rest.constant);
    for (const auto& [node, weight] : rest.addends) {
      gated.add(graph_.make_and(Literal::of(node), is_on), weight);
    }
    return gated;
  }
  for (std::size_t place = 0; place < digit_count(claim.high); ++place) {
    gated.add(graph_.make_and(digits[place], is_on), Whole{1} << place);
  }
  return gated;
}

}  // namespace relucc::planes
