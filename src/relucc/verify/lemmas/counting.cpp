// A solver is poor at counting, but a network that sorts by merging needs little of it. The wires
// of a sorted part have one state for each count of ones, so two such parts together have only the
// product of those. Every state is tried, and equal ones are kept once.

#include <algorithm>
#include <map>
#include <set>

#include "relucc/core/lists.hpp"
#include "relucc/verify/lemmas/lemma.hpp"

namespace relucc::verification {
namespace {

/// Nodes that depend on the same few inputs, with every way that they can stand.
struct Group {
  struct State {
    std::size_t ones = 0;
    std::vector<bool> values;
    friend bool operator<(const State& a, const State& b) {
      return std::tie(a.ones, a.values) < std::tie(b.ones, b.values);
    }
  };

  std::vector<std::uint32_t> nodes;
  std::vector<State> states;

  [[nodiscard]] std::size_t place(Literal literal) const {
    return static_cast<std::size_t>(std::ranges::find(nodes, literal.node()) - nodes.begin());
  }
};

class StateCounter {
 public:
  StateCounter(const Graph& graph, Literal root, Deadline& deadline)
      : graph_(graph),
        root_(graph.resolve(root)),
        deadline_(deadline),
        readers_(graph.size()),
        homes_(graph.size()) {}

  bool is_threshold(std::span<const Weighted> inputs, std::size_t bound) && {
    for (const Weighted& input : inputs) {
      Group& group = groups_[input.literal.node()];
      homes_[input.literal.node()] = input.literal.node();
      const std::size_t times = group.states.empty() ? 1 : group.states[1].ones + 1;
      group = {{input.literal.node()}, {{0, {false}}, {times, {true}}}};
    }
    const std::vector<std::uint32_t> gates = graph_.cone({&root_, 1});
    ++readers_[root_.node()];
    for (const std::uint32_t gate : gates) {
      std::ranges::for_each(graph_.operands(gate), [&](Literal read) { ++readers_[read.node()]; });
    }
    if (gates.empty() || !std::ranges::all_of(gates, [&](auto gate) { return add(gate); }) ||
        groups_.size() != 1) {
      return false;
    }
    const Group& whole = groups_.begin()->second;
    const std::size_t place = whole.place(root_);
    return std::ranges::all_of(whole.states, [&](const Group::State& state) {
      return (state.values[place] != root_.negated()) == (state.ones >= bound);
    });
  }

 private:
  /// Without the nodes that nothing is still to read.
  [[nodiscard]] Group pruned(const Group& group) const {
    std::vector<std::size_t> places = list_of(group.nodes.size(), std::identity());
    std::erase_if(places, [&](std::size_t place) { return readers_[group.nodes[place]] == 0; });
    std::set<Group::State> states;
    for (const Group::State& state : group.states) {
      deadline_.tick();
      states.insert({state.ones, list_of(places, [&](std::size_t place) -> bool {
                       return state.values[place];
                     })});
    }
    return {list_of(places, [&](std::size_t place) { return group.nodes[place]; }),
            {states.begin(), states.end()}};
  }

  /// False if that would make too many states.
  bool join(std::uint32_t home, std::uint32_t other) {
    constexpr std::size_t most_states = 1 << 17;
    const Group first = pruned(groups_.at(home));
    const Group second = pruned(groups_.extract(other).mapped());
    if (first.states.size() * second.states.size() > most_states) {
      return false;
    }
    Group& both = groups_[home] = {first.nodes, {}};
    for (const std::uint32_t node : second.nodes) {
      both.nodes.push_back(node);
      homes_[node] = home;
    }
    for (const Group::State& a : first.states) {
      for (const Group::State& b : second.states) {
        deadline_.tick();
        Group::State& state = both.states.emplace_back(a);
        state.ones += b.ones;
        state.values.insert(state.values.end(), b.values.begin(), b.values.end());
      }
    }
    return true;
  }

  bool add(std::uint32_t gate) {
    deadline_.check();
    const std::array<Literal, 2> operands = graph_.operands(gate);
    const std::uint32_t home = homes_[operands[0].node()];
    const std::uint32_t other = homes_[operands[1].node()];
    if (home == 0 || other == 0 || (home != other && !join(home, other))) {
      return false;
    }
    Group& group = groups_.at(home);
    const std::size_t a = group.place(operands[0]);
    const std::size_t b = group.place(operands[1]);
    for (Group::State& state : group.states) {
      const std::uint64_t value =
          apply_gate(graph_.kind(gate), operands, state.values[a] ? 1 : 0, state.values[b] ? 1 : 0);
      state.values.push_back(value % 2 == 1);
    }
    group.nodes.push_back(gate);
    homes_[gate] = home;
    std::ranges::for_each(operands, [&](Literal read) { --readers_[read.node()]; });
    return true;
  }

  const Graph& graph_;
  Literal root_;
  Deadline& deadline_;
  std::vector<std::uint32_t> readers_;  // for each node, those still to come
  std::vector<std::uint32_t> homes_;    // for each node, the key of its group
  std::map<std::uint32_t, Group> groups_;
};

}  // namespace

bool is_threshold_by_merging(const Graph& graph, Literal literal, std::span<const Weighted> inputs,
                             std::size_t bound, Deadline& deadline) {
  return StateCounter(graph, literal, deadline).is_threshold(inputs, bound);
}

}  // namespace relucc::verification
