#include "relucc/runtime/lowering/recipes.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "relucc/runtime/logic/decompose.hpp"

namespace relucc::planes {
namespace {

constexpr std::size_t most_recipe_neurons = 5;

/// The node as a function of these bits, if a few gates lead from them to it.
std::optional<Truth> truth_on(std::span<const Gate> gates, Node node, std::span<const Node> bits,
                              int depth = 3) {
  if (const auto found = std::ranges::find(bits, node); found != bits.end()) {
    return input_truth[found - bits.begin()];
  }
  if (depth == 0 || gates[node].is_leaf()) {
    return std::nullopt;
  }
  std::array<Truth, 3> inputs{};
  for (std::size_t input = 0; input < gates[node].used().size(); ++input) {
    const std::optional<Truth> truth = truth_on(gates, gates[node].fanins[input], bits, depth - 1);
    if (!truth) {
      return std::nullopt;
    }
    inputs[input] = *truth;
  }
  return apply(gates[node].table, inputs[0], inputs[1], inputs[2]);
}

/// A table's value as constant + Σ slope · input + step · bit.
struct Split {
  std::array<Whole, truth_inputs> slopes{};
  Whole step = 0;
  Truth bit = 0;
};

/// Visits each split in which the bit is 0 where all inputs are. Its value where just the next
/// input is 1 settles that input's slope.
void for_splits(std::span<const Whole> values, Split split, std::size_t input, const auto& visit) {
  const std::size_t half = std::size_t{1} << input;
  if (half == values.size()) {
    visit(split);
    return;
  }
  for (const Whole at_unit : {Whole{0}, split.step}) {
    Split next = split;
    next.slopes[input] = values[half] - values[0] - at_unit;
    bool fits = true;
    for (std::size_t low = 0; fits && low < half; ++low) {
      const Whole rest = values[half + low] - values[low] - next.slopes[input] +
                         ((split.bit >> low) % 2 != 0 ? split.step : 0);
      next.bit |= Truth{rest != 0} << (half + low);
      fits = rest == 0 || rest == split.step;
    }
    if (fits) {
      for_splits(values, next, input + 1, visit);
    }
  }
}

struct Member {
  Addend addend;
  std::vector<Whole> values;
};

/// The group's addends that depend on these bits alone, without being one of them.
std::vector<Member> members_on(const Graph& graph, std::span<const Addend> group,
                               const Numbers& numbers, const Cases& cases) {
  std::vector<Member> members;
  for (const Addend& addend : group) {
    Member member{addend, std::vector<Whole>(cases.patterns.size())};
    if (const Number* const number = numbers.find(addend.node); number != nullptr) {
      if (number->lookup.values.empty() ||
          !std::ranges::includes(cases.bits, number->lookup.bits)) {
        continue;
      }
      cases.add(addend, numbers, member.values);
    } else {
      const std::optional<Truth> truth = truth_on(graph.gates(), addend.node, cases.bits);
      if (!truth || std::ranges::binary_search(cases.bits, addend.node)) {
        continue;
      }
      for (const std::uint32_t pattern : cases.patterns) {
        member.values[pattern] = (*truth >> pattern) % 2 != 0 ? addend.weight : 0;
      }
    }
    if (members.size() < most_recipe_neurons) {
      members.push_back(std::move(member));
    }
  }
  return members;
}

/// The bits of the first addend, and of as many other numbers as fit a truth table.
std::optional<Cases> shared_cases(std::span<const Addend> group, const Numbers& numbers) {
  std::vector<Addend> taken{group[0]};
  std::optional<Cases> cases = Cases::of(taken, numbers, truth_inputs);
  for (const Addend& addend : group.subspan(1)) {
    if (cases && numbers.contains(addend.node)) {
      taken.push_back(addend);
      if (std::optional<Cases> wider = Cases::of(taken, numbers, truth_inputs)) {
        cases = std::move(wider);
      } else {
        taken.pop_back();
      }
    }
  }
  return cases;
}

}  // namespace

std::optional<Rewrite> find_recipe(Graph& graph, std::span<const Addend> group,
                                   const Numbers& numbers) {
  std::optional<Cases> cases = shared_cases(group, numbers);
  if (!cases) {
    return std::nullopt;
  }
  cases->take_every_pattern();
  const std::vector<Member> members = members_on(graph, group, numbers, *cases);
  std::array<Whole, truth_inputs> present{};
  for (std::size_t input = 0; input < cases->bits.size(); ++input) {
    const auto found = std::ranges::find(group, cases->bits[input], &Addend::node);
    present[input] = found == group.end() ? 0 : found->weight;
  }
  std::optional<Rewrite> best;
  Split best_split;
  int best_gain = INT32_MIN;
  for (unsigned subset = 1; subset < 1U << members.size(); subset += 2) {
    Sum longer;
    std::vector<Whole> values(cases->patterns.size());
    for (unsigned rest = subset; rest != 0; rest &= rest - 1) {
      const Member& member = members[std::countr_zero(rest)];
      longer.addends.push_back(member.addend);
      std::ranges::transform(values, member.values, values.begin(), std::plus());
    }
    const auto weigh = [&](const Split& split) {
      int gain = static_cast<int>(longer.addends.size());
      for (std::size_t input = 0; input < truth_inputs; ++input) {
        gain += (present[input] != 0 ? 1 : 0) - (present[input] + split.slopes[input] != 0 ? 1 : 0);
      }
      if (gain > best_gain) {
        best_gain = gain;
        best_split = split;
        best = {longer, {{}, values[0]}};
      }
    };
    // A neuron's weight is the bit's, or a small multiple of it.
    const Whole size = std::abs(group[0].weight);
    for (const Whole step : {size, -size, size / 2, -size / 2, 2 * size, -2 * size}) {
      if (step != 0) {
        for_splits(values, {.step = step}, 0, weigh);
      }
    }
  }
  if (best) {
    const Truth care = always >> (64 - cases->patterns.size());
    std::vector<Literal> inputs;
    for (const Node bit : cases->bits) {
      inputs.push_back(Literal::of(bit));
      best->shorter.add(inputs.back(), best_split.slopes[inputs.size() - 1]);
    }
    best->shorter.add(decompose(graph, {best_split.bit, care & ~best_split.bit}, inputs),
                      best_split.step);
    best->longer.tidy();
    best->shorter.tidy();
  }
  return best;
}

}  // namespace relucc::planes
