#include "relucc/mapping/words/straighten.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <unordered_map>

#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/logic/solver.hpp"
#include "relucc/mapping/words/choices.hpp"
#include "relucc/mapping/words/regroup.hpp"

namespace relucc::mapping::words {
namespace {

/// What some nodes have become, in another graph or in the same one.
class NodeImages {
 public:
  void set(Literal old, Literal image) { images_[old.signal()] = image ^ old.negated(); }
  [[nodiscard]] bool has(Literal old) const { return images_.contains(old.signal()); }
  /// The literal itself if its node has no image.
  [[nodiscard]] Literal operator[](Literal old) const {
    const auto found = images_.find(old.signal());
    return found == images_.end() ? old : found->second ^ old.negated();
  }

  /// Builds the gates, which are ascending, on the images of what they read.
  void copy(const Graph& from, std::span<const Node> gates, Graph& to) {
    for (const Node gate : gates) {
      std::array<Literal, 3> fanins;
      std::ranges::transform(from.fanins(gate), fanins.begin(),
                             [&](Literal fanin) { return (*this)[fanin]; });
      set(Literal::of(gate), to.make(from.operation(gate), fanins));
    }
  }

 private:
  std::unordered_map<Node, Literal> images_;
};

/// The latest gates behind some signals, as a graph of their own. Whatever else they read is a leaf
/// of it, so what is equal there is equal in the whole.
class Slice {
 public:
  Slice(const Graph& whole, std::span<const Literal> roots, std::size_t most_gates,
        const auto& is_stop) {
    std::set<Node> waiting;
    const auto wait = [&](Literal literal) { waiting.insert(literal.signal()); };
    std::ranges::for_each(roots, wait);
    waiting.erase(0);
    while (!waiting.empty()) {
      const Node node = waiting.extract(std::prev(waiting.end())).value();
      if (whole.operation(node) == Operation::leaf || is_stop(node) || gates.size() == most_gates) {
        images.set(Literal::of(node), graph.make_leaf());
      } else {
        gates.push_back(node);
        std::ranges::for_each(whole.fanins(node), wait);
      }
    }
    std::ranges::reverse(gates);
    images.copy(whole, gates, graph);
  }

  /// A word for each node, with seeded samples for the leaves.
  [[nodiscard]] std::vector<std::uint64_t> random_leaves() const {
    std::mt19937_64 random(1);  // NOLINT(*-msc51-cpp): the same input must give the same network
    std::vector<std::uint64_t> values(graph.size());
    std::ranges::for_each(graph.leaves(), [&](Node leaf) { values[leaf] = random(); });
    return values;
  }

  [[nodiscard]] std::uint64_t value(std::span<const std::uint64_t> values, Literal old) const {
    return values[images[old].signal()] ^ flip(images[old].negated());
  }

  /// For two literals of its own graph. False also where that is hard to tell.
  [[nodiscard]] bool are_equal(Literal a, Literal b) {
    constexpr int conflicts = 20'000;
    if (a == b || is_hard_) {
      return a == b;
    }
    if (!solver_) {
      solver_.emplace(graph);
    }
    const std::optional<bool> differ = solver_->solve(std::array{graph.make_xor(a, b)}, conflicts);
    is_hard_ = !differ;
    return differ == false;
  }

  Graph graph;
  std::vector<Node> gates;  // of the whole, ascending
  NodeImages images;

 private:
  std::optional<logic::Solver> solver_;
  bool is_hard_ = false;
};

/// Finds which of some pairs of bits a select compares, and how they rank. Every other pair is held
/// equal, so the pair that wins where two disagree is the higher.
class PairSorter {
 public:
  using Pair = std::array<Literal, 2>;

  /// The pairs' bits are leaves of the slice.
  PairSorter(const Slice& slice, Literal select)
      : slice_(&slice), select_(select), values_(slice.random_leaves()) {}

  /// The lowest first. Their carries are not set.
  std::vector<Place> sort(std::span<const Pair> pairs) && {
    std::ranges::for_each(pairs, [&](const Pair& pair) { hold(pair, 0, 0); });
    const std::vector<Pair> compared = find_compared(pairs);
    const std::vector<std::size_t> wins =
        list_of(compared.size(), [&](std::size_t at) { return count_wins(compared, at); });
    std::vector<std::size_t> order(compared.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t at) { return wins[at]; });
    return list_of(order,
                   [&](std::size_t at) { return Place{compared[at][0], !compared[at][1], lost}; });
  }

 private:
  void hold(const Pair& pair, std::uint64_t first, std::uint64_t second) {
    const auto set = [&](Literal leaf, std::uint64_t word) {
      values_[leaf.signal()] = word ^ flip(leaf.negated());
    };
    set(slice_->images[pair[0]], first);
    set(slice_->images[pair[1]], second);
  }

  std::uint64_t outcome() {
    simulate(slice_->graph, values_);
    return slice_->value(values_, select_);
  }

  // The select may read other signals too, so it looks for a sample of those that lets every pair
  // through, and keeps that. Each pair is turned so that its first bit speaks for the select.
  std::vector<Pair> find_compared(std::span<const Pair> pairs) {
    std::vector<Pair> compared;
    std::uint64_t samples = always;
    for (const Pair& pair : pairs) {
      hold(pair, always, 0);
      const std::uint64_t greater = outcome();
      hold(pair, 0, always);
      const std::uint64_t less = outcome();
      hold(pair, 0, 0);
      if (const std::uint64_t rising = samples & greater & ~less; rising != 0) {
        samples = rising;
        compared.push_back(pair);
      } else if (const std::uint64_t falling = samples & less & ~greater; falling != 0) {
        samples = falling;
        compared.push_back({pair[1], pair[0]});
      }
    }
    for (const Node leaf : slice_->graph.leaves()) {
      values_[leaf] = flip(((values_[leaf] >> std::countr_zero(samples)) & 1U) != 0);
    }
    return compared;
  }

  std::size_t count_wins(std::span<const Pair> pairs, std::size_t player) {
    std::size_t wins = 0;
    for (std::size_t first = 0; first < pairs.size(); first += 64) {
      const auto rivals = pairs.subspan(first, std::min<std::size_t>(64, pairs.size() - first));
      for (std::size_t lane = 0; lane < rivals.size(); ++lane) {
        hold(rivals[lane], 0, std::uint64_t{1} << lane);
      }
      hold(pairs[player], always, 0);
      wins += static_cast<std::size_t>(std::popcount(outcome()));
      std::ranges::for_each(rivals, [&](const Pair& rival) { hold(rival, 0, 0); });
    }
    hold(pairs[player], 0, 0);
    return wins;
  }

  const Slice* slice_;
  Literal select_;
  std::vector<std::uint64_t> values_;
};

/// Adds new gates to a copy of the logic, and at the end puts them in the place of the old.
class Straightener {
 public:
  explicit Straightener(const Logic& logic)
      : logic_(logic), groups_(find_choices(logic)), is_border_(logic.graph.size()) {
    for (const std::vector<Choice>& group : groups_) {
      for (const Choice& choice : group) {
        is_border_[choice.result.signal()] = true;
      }
    }
  }

  std::optional<Logic> carries() && {
    return std::move(*this).run([&](std::span<const Choice> group) {
      if (group[0].takes_digit()) {
        link_carries(group);
      }
    });
  }

  std::optional<Logic> selects() && {
    return std::move(*this).run([&](std::span<const Choice> group) {
      group[0].takes_digit() ? read_through_sum(group) : read_through_comparison(group);
    });
  }

 private:
  static constexpr std::size_t gates_a_place = 24;

  std::optional<Logic> run(const auto& straighten) && {
    for (std::size_t at = 0; at < groups_.size(); ++at) {
      report_progress("straightening carries", at, groups_.size());
      const Node select = groups_[at][0].select.signal();
      is_border_[select] = false;
      straighten(groups_[at]);
      is_border_[select] = true;
    }
    return with_stand_ins(logic_, stand_ins_);
  }

  [[nodiscard]] Slice slice_of(std::span<const Literal> roots, const std::set<Node>& stops,
                               std::size_t most_gates) const {
    return {logic_.graph, roots, most_gates + 64, [&](Node node) {
              return stops.contains(node) || (node < is_border_.size() && is_border_[node]);
            }};
  }

  void replace(Literal old, Literal image) {
    if (old != image) {
      stand_ins_.emplace(old.signal(), image ^ old.negated());
    }
  }

  void link_carries(std::span<const Choice> group) {
    std::set<Node> stops;
    std::vector<Literal> roots;
    for (const Choice& choice : group) {
      stops.insert(choice.kept.signal());
      roots.insert(roots.end(), {choice.kept, choice.addends[0], choice.addends[1]});
    }
    Slice slice = slice_of(roots, stops, gates_a_place * group.size());
    std::vector<std::uint64_t> values = slice.random_leaves();
    simulate(slice.graph, values);
    const auto value = [&](Literal literal) { return slice.value(values, literal); };
    std::map<std::uint64_t, Literal> by_value;
    for (const Literal root : roots) {
      by_value.insert({{value(root), root}, {~value(root), !root}});
    }
    for (const Choice& choice : group) {
      const auto [u, v] = choice.addends;
      for (const Literal x : {choice.kept, !choice.kept}) {
        const auto found = by_value.find(apply(Operation::majority, value(x), value(u), value(v)));
        if (found == by_value.end() || std::ranges::count(std::array{x, u, v}, found->second) > 0) {
          continue;
        }
        const NodeImages& images = slice.images;
        if (slice.are_equal(images[found->second],
                            slice.graph.make_majority(images[x], images[u], images[v]))) {
          replace(found->second, logic_.graph.make_majority(x, u, v));
        }
      }
    }
  }

  void read_through_sum(std::span<const Choice> group) {
    const std::vector<Step> steps = find_steps(logic_.graph, group);
    if (steps.empty()) {
      return;
    }
    const Addition& addition = std::ranges::max_element(steps, {}, [](const Step& step) {
                                 return step.results.size();
                               })->addition;
    std::set<Node> stops = operands_of(addition.places);
    stops.insert(addition.places.back().carry.signal());
    const Literal select = group[0].select;
    const Slice slice = slice_of({&select, 1}, stops, gates_a_place * addition.places.size());
    if (std::ranges::any_of(addition.places,
                            [&](const Place& place) { return slice.images.has(place.x); })) {
      read_through_chain(select, addition.places, addition.carry_in);
    }
  }

  void read_through_comparison(std::span<const Choice> group) {
    constexpr std::size_t fewest_pairs = 8;
    constexpr std::size_t most_pairs = 512;
    std::set<Node> stops;
    std::vector<PairSorter::Pair> pairs;
    for (const Choice& choice : group) {
      if (!stops.contains(choice.kept.signal()) && !stops.contains(choice.other.signal())) {
        stops.insert({choice.kept.signal(), choice.other.signal()});
        pairs.push_back({choice.kept, choice.other});
      }
    }
    const Literal select = group[0].select;
    const Slice slice = slice_of({&select, 1}, stops, gates_a_place * pairs.size());
    std::erase_if(pairs, [&](const PairSorter::Pair& pair) {
      return !slice.images.has(pair[0]) || !slice.images.has(pair[1]);
    });
    if (pairs.size() >= fewest_pairs && pairs.size() <= most_pairs) {
      const std::vector<Place> places = PairSorter(slice, select).sort(pairs);
      if (places.size() >= fewest_pairs) {
        read_through_chain(select, places, std::nullopt);
      }
    }
  }

  [[nodiscard]] static std::set<Node> operands_of(std::span<const Place> places) {
    std::set<Node> nodes;
    for (const Place& place : places) {
      nodes.insert({place.x.signal(), place.y.signal()});
    }
    return nodes;
  }

  /// Earlier rows of a division read y too, and have no part in this row's carries.
  [[nodiscard]] std::vector<Node> readers_of_x(std::span<const Node> gates,
                                               std::span<const Place> places) const {
    std::set<Node> reached;
    std::ranges::for_each(places, [&](const Place& place) { reached.insert(place.x.signal()); });
    std::vector<Node> readers;
    for (const Node gate : gates) {
      if (std::ranges::any_of(logic_.graph.fanins(gate),
                              [&](Literal fanin) { return reached.contains(fanin.signal()); })) {
        reached.insert(gate);
        readers.push_back(gate);
      }
    }
    return readers;
  }

  // If the select reads the places only as their carry out, it is one function of the other signals
  // where they all make a carry, and another where none does. Where they all pass one on, it shows
  // the carry in. That of a sum is tried first, since the two then share their neurons.
  void read_through_chain(Literal select, std::span<const Place> places,
                          std::optional<Literal> carry_in) {
    Graph& graph = logic_.graph;
    const std::set<Node> stops = operands_of(places);
    std::vector<Node> gates = slice_of({&select, 1}, stops, gates_a_place * places.size()).gates;
    const std::size_t most_gates = 4 * gates.size() + places.size();
    if (carry_in) {
      gates = readers_of_x(gates, places);
    }
    const auto select_where = [&](Literal x, Literal y) {
      NodeImages images;
      for (const Place& place : places) {
        images.set(place.x, x);
        images.set(place.y, y);
      }
      images.copy(graph, gates, graph);
      return images[select];
    };
    const Literal with_carry = select_where(one, one);
    const Literal without = select_where(zero, zero);
    const Literal passed = select_where(one, zero);
    for (Literal carry : {carry_in.value_or(lost), passed, !passed}) {
      if (carry == lost) {
        continue;
      }
      for (const Place& place : places) {
        carry = graph.make_majority(place.x, place.y, carry);
      }
      const Literal image = graph.make_mux(carry, without, with_carry);
      Slice slice = slice_of(std::array{select, image}, stops, most_gates);
      if (slice.are_equal(slice.images[select], slice.images[image])) {
        replace(select, image);
        return;
      }
    }
  }

  Logic logic_;
  std::vector<std::vector<Choice>> groups_;
  /// Where a slice ends: at chosen bits, and at the selects before its own.
  std::vector<bool> is_border_;
  std::map<Node, Literal> stand_ins_;
};

}  // namespace

std::optional<Logic> straighten_carries(const Logic& logic) {
  return Straightener(logic).carries();
}

std::optional<Logic> straighten_selects(const Logic& logic) {
  return Straightener(logic).selects();
}

}  // namespace relucc::mapping::words
