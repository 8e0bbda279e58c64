// A limb that is read whole, wherever in its reader it lies, never has to be taken apart. So each
// chain of carries is cut where the words that it reads were cut, and new bits fill up a limb.

#include "relucc/mapping/words/datapath.hpp"

#include <algorithm>
#include <map>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/gadgets/lower.hpp"

namespace relucc::mapping::words {
namespace {

/// The most places whose sum, with its carry, is one number.
std::size_t most_places(NumberFormat format) {
  std::size_t width = 1;
  while (number_limb(format, width + 1) == width + 1) {
    ++width;
  }
  return width - 1;
}

/// Majorities that are each read by the next alone, as those of a comparison are.
std::vector<Addition> find_comparisons(const Logic& logic) {
  const Graph& graph = logic.graph;
  const std::vector<std::uint32_t> readers = count_readers(logic);
  std::vector<Addition> chains;
  std::map<Node, std::size_t> ends;  // the chain that has this as its last carry
  for (Node node = 1; node < graph.size(); ++node) {
    if (readers[node] == 0 || graph.operation(node) != Operation::majority) {
      continue;
    }
    std::array<Literal, 3> fanins;
    std::ranges::reverse_copy(graph.fanins(node), fanins.begin());
    auto* const link =
        std::ranges::find_if(fanins, [&](Literal fanin) { return ends.contains(fanin.signal()); });
    std::size_t number = chains.size();
    Literal carry = fanins[0];
    if (link == fanins.end()) {
      chains.push_back({carry, {}});
    } else {
      std::swap(*link, fanins[0]);
      number = ends.extract(fanins[0].signal()).mapped();
      carry = chains[number].places.back().carry;
    }
    const bool flips = fanins[0] != carry;
    chains[number].places.push_back(
        {fanins[1] ^ flips, fanins[2] ^ flips, Literal::of(node, flips)});
    if (readers[node] == 1) {
      ends[node] = number;
    }
  }
  std::erase_if(chains, [](const Addition& chain) { return chain.places.size() < 4; });
  return chains;
}

class DatapathPlanner {
 public:
  DatapathPlanner(const Logic& logic, std::size_t limb) : limb_(limb), givers_(logic.graph.size()) {
    for (const std::vector<Choice>& group : find_choices(logic)) {
      if (group[0].takes_digit()) {
        std::ranges::move(find_steps(logic.graph, group), std::back_inserter(steps_));
        continue;
      }
      for (const Choice& choice : group) {
        choices_.emplace(pair_of(choice.kept, choice.other), choice);
      }
    }
    for (Addition& chain : find_comparisons(logic)) {
      steps_.push_back({lost, std::move(chain), {}});
    }
    std::ranges::stable_sort(steps_, {},
                             [](const Step& step) { return step.addition.places.back().carry; });
  }

  Datapath run() && {
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      report_progress("planning choices", at, steps_.size());
      add(steps_[at], at);
    }
    drop_idle_comparisons();
    return std::move(plan_);
  }

 private:
  /// The selection that gives a node, counted from 1, and the word that this is a limb of.
  struct Giver {
    std::size_t selection = 0;
    std::pair<std::size_t, std::size_t> word;
  };

  static std::pair<Node, Node> pair_of(Literal a, Literal b) {
    return std::minmax({a.signal(), b.signal()});
  }

  [[nodiscard]] const Giver& giver(Literal bit) const { return givers_[bit.signal()]; }

  /// A majority does not say which of its operands belongs to which word, so each place follows the
  /// one below: in the words that it comes from, or else in its signs, or else in its nodes' order.
  void sort_operands(std::vector<Place>& places) const {
    const auto likeness = [&](const Place& below, Literal x, Literal y) {
      const auto has_same_word = [&](Literal a, Literal b) {
        return giver(a).selection != 0 && giver(b).selection != 0 && giver(a).word == giver(b).word;
      };
      return std::tuple(has_same_word(x, below.x) || has_same_word(y, below.y),
                        x.negated() == below.x.negated() && y.negated() == below.y.negated(),
                        (x < y) == (below.x < below.y));
    };
    for (std::size_t at = 1; at < places.size(); ++at) {
      Place& place = places[at];
      if (likeness(places[at - 1], place.x, place.y) < likeness(places[at - 1], place.y, place.x)) {
        std::swap(place.x, place.y);
      }
    }
  }

  /// The choices between the two bits that a place compares, by select, and those that take x
  /// first.
  [[nodiscard]] std::vector<Choice> choices_at(const Place& place) const {
    std::vector<Choice> found;
    const auto [first, end] = choices_.equal_range(pair_of(place.x, place.y));
    for (const auto& [pair, choice] : std::ranges::subrange(first, end)) {
      const bool takes_x = choice.other.signal() == place.x.signal();
      const bool flips = choice.other != (takes_x ? place.x : !place.y);
      if ((choice.kept ^ flips) == (takes_x ? !place.y : place.x)) {
        found.push_back({choice.select ^ !takes_x, choice.result ^ flips, !place.y, place.x});
      }
    }
    std::ranges::stable_sort(found, {}, &Choice::select);
    return found;
  }

  /// Where the limb that ends at `end` is to begin.
  [[nodiscard]] std::size_t limb_start(std::span<const Place> places,
                                       std::span<const std::vector<Choice>> choices,
                                       std::size_t end) const {
    const auto are_joined = [&](Literal a, Literal b) {
      return giver(a).selection != 0 && giver(a).selection == giver(b).selection;
    };
    const std::size_t lowest = end - std::min(end, limb_);
    std::size_t best = lowest;
    for (std::size_t start = end; start-- > lowest;) {
      if (start == 0 || !std::ranges::equal(choices[start - 1], choices[start], {}, &Choice::select,
                                            &Choice::select)) {
        return start;
      }
      const Place& below = places[start - 1];
      if (!are_joined(below.x, places[start].x) && !are_joined(below.y, places[start].y)) {
        best = start;
      }
    }
    return best;
  }

  void add(Step& step, std::size_t number) {
    std::vector<Place>& places = step.addition.places;
    const bool compares = step.results.empty();
    if (compares) {
      sort_operands(places);
    }
    const auto choices = list_of(places.size(), [&](std::size_t at) {
      return compares ? choices_at(places[at])
                      : std::vector<Choice>{{step.select, step.results[at], places[at].x}};
    });
    for (std::size_t end = places.size(), start = 0; end > 0; end = start) {
      start = limb_start(places, choices, end);
      const auto limb = std::span(places).subspan(start, end - start);
      plan_.additions.push_back({start == 0 ? step.addition.carry_in : places[start - 1].carry,
                                 {limb.begin(), limb.end()}});
      numbers_.push_back(number);
      is_wanted_.resize(number + 1);
      std::ranges::for_each(limb, [&](const Place& place) {
        read(place.x, number);
        read(place.y, number);
      });
      for (std::size_t word = 0; word < choices[start].size(); ++word) {
        select(std::span(choices).subspan(start, end - start), word, number);
      }
    }
  }

  // As logic, a chosen bit takes a neuron, and a chosen digit four. Taking it off a limb takes two.
  void read(Literal bit, std::size_t number) {
    if (giver(bit).selection != 0) {
      is_wanted_[number] = true;
      is_wanted_[giver(bit).word.first] = true;
      plan_.saving += plan_.selections[giver(bit).selection - 1].others.empty() ? 1.5F : 0.5F;
    }
  }

  void select(std::span<const std::vector<Choice>> choices, std::size_t word, std::size_t number) {
    Selection limb{.select = choices[0][word].select, .addition = plan_.additions.size() - 1};
    for (const std::vector<Choice>& place : choices) {
      const Choice& choice = place[word];
      limb.results.push_back(choice.result);
      limb.kept.push_back(choice.kept);
      if (!choice.takes_digit()) {
        limb.others.push_back(choice.other);
      }
      givers_[choice.result.signal()] = {plan_.selections.size() + 1, {number, word}};
    }
    if (limb.others.empty()) {
      is_wanted_[number] = true;
      plan_.saving += 2 * static_cast<float>(limb.results.size()) - 6;
    }
    plan_.selections.push_back(std::move(limb));
  }

  /// The mapper does as well with one that neither reads nor gives a number.
  void drop_idle_comparisons() {
    std::erase_if(plan_.selections,
                  [&](const Selection& limb) { return !is_wanted_[numbers_[limb.addition]]; });
    std::vector<Addition> kept;
    const std::vector<std::size_t> moved = list_of(numbers_.size(), [&](std::size_t at) {
      if (is_wanted_[numbers_[at]]) {
        kept.push_back(std::move(plan_.additions[at]));
      }
      return kept.size() - 1;
    });
    plan_.additions = std::move(kept);
    for (Selection& limb : plan_.selections) {
      limb.addition = moved[limb.addition];
    }
  }

  std::size_t limb_;
  std::vector<Step> steps_;  // a comparison has no results
  std::multimap<std::pair<Node, Node>, Choice> choices_;
  std::vector<Giver> givers_;         // for each node
  std::vector<std::size_t> numbers_;  // for each addition, that of its step
  std::vector<bool> is_wanted_;       // for each step
  Datapath plan_;
};

}  // namespace

Datapath plan_datapath(const Logic& logic, NumberFormat format) {
  constexpr std::size_t narrowest_limb = 6;
  const std::size_t limb = most_places(format);
  return limb < narrowest_limb ? Datapath() : DatapathPlanner(logic, limb).run();
}

}  // namespace relucc::mapping::words
