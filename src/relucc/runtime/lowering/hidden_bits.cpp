#include "relucc/runtime/lowering/hidden_bits.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <ranges>

namespace relucc::planes {
namespace {

constexpr std::size_t largest_group = 8;
/// Addends are grouped if they have nodes in common this many gates back.
constexpr int near_depth = 2;
constexpr int most_implied = 64;
/// How many addends on each side, in the order of their weights, may join an addend's group.
constexpr std::size_t group_reach = 16;
/// The weights of a hidden bit's addends differ by no more than this factor.
constexpr Whole weight_spread = 4;

/// The value of each addend of a group in each case. A subset has a bit for each addend.
class GroupValues {
 public:
  GroupValues(const Cases& cases, std::span<const Addend> group, const Numbers& numbers)
      : cases_(cases), group_(group), numbers_(numbers), values_(group.size() * count()) {
    for (std::size_t member = 0; member < group.size(); ++member) {
      cases.add(group[member], numbers, std::span(values_).subspan(member * count()));
    }
  }

  [[nodiscard]] std::optional<Rewrite> as_bit(Graph& graph, unsigned subset) const {
    const std::optional<Bounds> totals = two_totals(subset);
    if (!totals) {
      return std::nullopt;
    }
    std::vector<Whole> signs(count());
    for (std::size_t at = 0; at < signs.size(); ++at) {
      signs[at] = total(subset, at) == totals->low ? -1 : 1;
    }
    Rewrite rewrite{{}, {{}, totals->low}};
    std::uint32_t mask = 0;
    for (; subset != 0; subset &= subset - 1) {
      rewrite.longer.addends.push_back(group_[std::countr_zero(subset)]);
      mask |= cases_.mask_of(rewrite.longer.addends.back(), numbers_);
    }
    const std::optional<Literal> bit = cases_.build(graph, signs, mask);
    if (!bit) {
      return std::nullopt;
    }
    rewrite.shorter.add(*bit, totals->high - totals->low);
    rewrite.longer.tidy();
    rewrite.shorter.tidy();
    return rewrite;
  }

 private:
  [[nodiscard]] std::size_t count() const { return cases_.patterns.size(); }

  [[nodiscard]] Whole total(unsigned subset, std::size_t at) const {
    Whole result = 0;
    for (; subset != 0; subset &= subset - 1) {
      result += values_[std::countr_zero(subset) * count() + at];
    }
    return result;
  }

  /// The totals that the subset takes, if they are no more than two.
  [[nodiscard]] std::optional<Bounds> two_totals(unsigned subset) const {
    const Whole first = total(subset, 0);
    Whole second = first;
    // Neighbouring cases are much alike, and a prime stride meets different ones sooner.
    const std::size_t cases = count();
    const std::size_t stride = 7919 % cases;
    for (std::size_t step = 1, at = 0; step < cases; ++step) {
      at += at + stride < cases ? stride : stride - cases;
      const Whole value = total(subset, at);
      if (value != first && second != first && value != second) {
        return std::nullopt;
      }
      second = value != first ? value : second;
    }
    return Bounds{std::min(first, second), std::max(first, second)};
  }

  const Cases& cases_;
  std::span<const Addend> group_;
  const Numbers& numbers_;
  std::vector<Whole> values_;
};

/// The next larger number that has as many bits set.
unsigned next_subset(unsigned subset) {
  const unsigned carried = subset + (subset & -subset);
  return carried | ((subset ^ carried) >> (2 + std::countr_zero(subset)));
}

void visit_behind(std::span<const Gate> gates, Node node, int depth, const auto& visit) {
  visit(node);
  if (depth > 0) {
    for (const Node fanin : gates[node].used()) {
      visit_behind(gates, fanin, depth - 1, visit);
    }
  }
}

/// Visits the literal and some that are 1 wherever it is, until `visit` gives true.
bool any_implied(std::span<const Gate> gates, Literal literal, int& budget, const auto& visit) {
  if (visit(literal)) {
    return true;
  }
  const Gate& gate = gates[literal.signal()];
  const unsigned points = literal.negated() ? 0xffU & ~gate.table : gate.table;
  for (std::size_t input = 0; input < gate.used().size() && budget > 0; ++input) {
    const unsigned high = points & input_table[input];
    if ((high == 0 || high == points) &&
        any_implied(gates, Literal::of(gate.fanins[input], high == 0), --budget, visit)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Sum HiddenBits::expose(const Sum& sum) {
  sum_ = sum;
  if (sum_.addends.size() > group_reach) {
    std::ranges::sort(sum_.addends, {}, [](const Addend& each) {
      return std::pair(std::abs(each.weight), each.node);
    });
  }
  places_.resize(graph_.size());
  for (std::uint32_t place = 0; place < sum_.addends.size(); ++place) {
    places_[sum_.addends[place].node] = place;
  }
  for (std::size_t place = sum_.addends.size(); place-- > 0;) {
    while (sum_.addends[place].weight != 0) {
      const std::vector<Addend> group = group_around(place);
      std::optional<Rewrite> rewrite = find_subset(group);
      if (!rewrite && numbers_.contains(group[0].node)) {
        rewrite = find_recipe(graph_, group, numbers_);
      }
      if (!rewrite && !numbers_.contains(group[0].node)) {
        rewrite = find_exclusive(place);
      }
      if (!rewrite) {
        break;
      }
      replace(*rewrite, place);
    }
  }
  sum_.tidy();
  return sum_;
}

std::optional<Rewrite> HiddenBits::find_exclusive(std::size_t place) {
  const Addend first = sum_.addends[place];
  const std::size_t end = std::min(place + group_reach + 1, sum_.addends.size());
  for (const bool negated : {false, true}) {
    const Literal own = Literal::of(first.node, negated);
    const Whole weight = negated ? -first.weight : first.weight;
    marks_.resize(graph_.size());
    mark_ += 2;
    int budget = most_implied;
    any_implied(graph_.gates(), own, budget, [&](Literal implied) {
      marks_[implied.signal()] = mark_ - (implied.negated() ? 1 : 0);
      return false;
    });
    const auto conflicts = [&](Literal implied) {
      return marks_[implied.signal()] == mark_ - (implied.negated() ? 0 : 1);
    };
    for (std::size_t other = place - std::min(place, group_reach); other < end; ++other) {
      const Addend second = sum_.addends[other];
      const Literal partner = Literal::of(second.node, second.weight != weight);
      budget = most_implied;
      if (other != place && std::abs(second.weight) == std::abs(weight) &&
          !numbers_.contains(second.node) &&
          any_implied(graph_.gates(), partner, budget, conflicts)) {
        Rewrite rewrite{{{first, second}, 0}, {}};
        rewrite.shorter.constant = -weight * ((negated ? 1 : 0) + (partner.negated() ? 1 : 0));
        rewrite.shorter.add(!graph_.make_and(!own, !partner), weight);
        rewrite.longer.tidy();
        return rewrite;
      }
    }
  }
  return std::nullopt;
}

bool HiddenBits::take_patterns(Cases& cases) {
  // The addends of a short sum often all have the same group.
  if (cases.bits != last_cases_.bits) {
    last_cases_ = {cases.bits, {}};
    (void)last_cases_.take_patterns(graph_, window_);
  }
  cases.patterns = last_cases_.patterns;
  return !cases.patterns.empty();
}

Addend* HiddenBits::find(Node node) {
  const std::size_t place = node < places_.size() ? places_[node] : SIZE_MAX;
  return place < sum_.addends.size() && sum_.addends[place].node == node ? &sum_.addends[place]
                                                                         : nullptr;
}

void HiddenBits::replace(const Rewrite& rewrite, std::size_t place) {
  identities_.record(rewrite.longer, rewrite.shorter);
  for (const Addend& addend : rewrite.longer.addends) {
    find(addend.node)->weight = 0;
  }
  sum_.constant += rewrite.shorter.constant;
  places_.resize(graph_.size());
  // The latest is the new bit, which takes the place so as to be tried in its turn.
  for (const Addend& addend : std::views::reverse(rewrite.shorter.addends)) {
    if (Addend* const present = find(addend.node)) {
      present->weight += addend.weight;
      continue;
    }
    if (sum_.addends[place].weight != 0) {
      place = sum_.addends.size();
      sum_.addends.emplace_back();
    }
    sum_.addends[place] = addend;
    places_[addend.node] = static_cast<std::uint32_t>(place);
  }
}

void HiddenBits::visit_near(Node node, const auto& visit) const {
  const Number* const number = numbers_.find(node);
  if (number == nullptr) {
    visit_behind(graph_.gates(), node, near_depth, visit);
    return;
  }
  for (const Node bit : number->lookup.bits) {
    visit_behind(graph_.gates(), bit, near_depth - 1, visit);
  }
}

std::vector<Addend> HiddenBits::group_around(std::size_t place) {
  const std::vector<Addend>& addends = sum_.addends;
  marks_.resize(graph_.size());
  ++mark_;
  std::vector<std::size_t> group;
  visit_near(addends[place].node, [&](Node node) {
    marks_[node] = mark_;
    if (find(node) != nullptr) {
      group.push_back(places_[node]);
    }
  });
  const std::size_t end = std::min(place + group_reach + 1, addends.size());
  for (std::size_t other = place - std::min(place, group_reach); other < end; ++other) {
    group.push_back(other);
  }
  std::ranges::sort(group);
  group.erase(std::unique(group.begin(), group.end()), group.end());

  std::vector<std::pair<int, std::size_t>> ranked;
  const Whole size = std::abs(addends[place].weight);
  for (const std::size_t other : group) {
    const Whole weight = std::abs(addends[other].weight);
    if (other == place || weight == 0 ||
        std::max(size, weight) > weight_spread * std::min(size, weight)) {
      continue;
    }
    int shared = 0;
    int all = 0;
    visit_near(addends[other].node, [&](Node node) {
      shared += marks_[node] == mark_ ? 1 : 0;
      ++all;
    });
    if (shared != 0) {
      ranked.emplace_back(64 * shared / all + (marks_[addends[other].node] == mark_ ? 64 : 0),
                          other);
    }
  }
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), largest_group - 1));
  std::vector<Addend> result{addends[place]};
  for (const auto& [score, other] : ranked) {
    result.push_back(addends[other]);
  }
  return result;
}

std::optional<Rewrite> HiddenBits::find_subset(std::vector<Addend> group) {
  // One bit alone is no discovery.
  const std::size_t fewest = numbers_.contains(group[0].node) ? 1 : 2;
  std::optional<Cases> cases;
  for (; group.size() >= fewest; group.pop_back()) {
    cases = Cases::of(group, numbers_, Cases::most_bits);
    if (cases && take_patterns(*cases)) {
      break;
    }
  }
  if (group.size() < fewest ||
      (!numbers_.any_in(group) && cases->patterns.size() == std::size_t{1} << group.size())) {
    return std::nullopt;
  }
  const GroupValues values(*cases, group, numbers_);
  for (std::size_t size = fewest; size <= group.size(); ++size) {
    for (unsigned subset = (1U << size) - 1; subset < 1U << group.size();
         subset = next_subset(subset)) {
      if (auto rewrite = subset % 2 != 0 ? values.as_bit(graph_, subset) : std::nullopt) {
        return rewrite;
      }
    }
  }
  return std::nullopt;
}

}  // namespace relucc::planes
