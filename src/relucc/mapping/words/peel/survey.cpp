#include "relucc/mapping/words/peel/survey.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "relucc/core/lists.hpp"
#include "relucc/mapping/words/sums.hpp"

namespace relucc::mapping::words {
namespace {

/// An exponent and a fraction, since a double would overflow.
using PathCount = std::pair<int, double>;

std::vector<PathCount> count_paths(const Graph& graph) {
  std::vector<PathCount> paths(graph.size());
  for (Node node = 1; node < paths.size(); ++node) {
    const std::span<const Literal> fanins = graph.fanins(node);
    const int most =
        most_of<int>(fanins, [&](Literal fanin) { return paths[fanin.signal()].first; });
    const auto total = sum_of<double>(fanins, [&](Literal fanin) {
      return std::ldexp(paths[fanin.signal()].second, paths[fanin.signal()].first - most);
    });
    paths[node].second = std::frexp(fanins.empty() ? 1 : total, &paths[node].first);
    paths[node].first += most;
  }
  return paths;
}

}  // namespace

Survey::Survey(Logic& logic)
    : windows(logic), finder(logic, count_readers(logic), 8), graph_(&logic.graph) {
  see_new_gates();
  for (const Literal root : logic.roots) {
    is_root_[root.signal()] = true;
  }
}

void Survey::see_new_gates() {
  windows.see_new_gates();
  finder.see_new_gates();
  for (auto node = static_cast<Node>(levels_.size()); node < graph_->size(); ++node) {
    levels_.push_back(most_of<std::uint32_t>(
        graph_->fanins(node), [&](Literal fanin) { return levels_[fanin.signal()] + 1; }));
  }
  is_root_.resize(levels_.size());
}

Literal Survey::make_parity(std::vector<Literal> parts) {
  const Literal parity = graph_->make_tree(Operation::parity, std::move(parts));
  see_new_gates();
  return parity;
}

bool Survey::is_shared(Node node) const {
  constexpr std::size_t fewest_readers = 7;
  return windows.readers(node).size() >= fewest_readers ||
         graph_->operation(node) == Operation::leaf;
}

bool Survey::is_end(Node node) const {
  return is_root(node) || is_shared(node) ||
         std::ranges::all_of(windows.readers(node), [&](Node reader) {
           return graph_->operation(reader) == Operation::conjunction;
         });
}

std::vector<Node> Survey::ends_after(std::span<const Node> starts) const {
  constexpr int farthest = 12;
  std::vector<int> nearness(graph_->size());
  std::ranges::for_each(starts, [&](Node start) { nearness[start] = farthest; });
  std::vector<Node> ends;
  for (Node node = 1; node < nearness.size(); ++node) {
    const std::span<const Literal> fanins = graph_->fanins(node);
    const bool is_parity = graph_->operation(node) == Operation::parity;
    const auto is_wide = [&](Literal bit) { return is_shared(bit.signal()); };
    for (const Literal fanin : fanins) {
      if (is_parity ? !is_wide(fanin) : std::ranges::none_of(fanins, is_wide)) {
        nearness[node] = std::max(nearness[node], nearness[fanin.signal()] - 1);
      }
    }
    if (nearness[node] > 0 && (is_root(node) || is_shared(node) ||
                               (is_parity && !windows.readers(node).empty() && is_end(node)))) {
      ends.push_back(node);
    }
  }
  const std::vector<PathCount> paths = count_paths(*graph_);
  std::ranges::sort(ends, std::greater(), [&](Node node) { return std::pair(paths[node], node); });
  return ends;
}

// A sum always changes with some node just behind it.
bool Survey::may_be_sum(Node node) {
  constexpr unsigned most_leaves = 4;
  const auto [known, is_new] = may_be_sum_.try_emplace(node);
  if (is_new) {
    known->second =
        is_root(node) || windows.any_around(node, most_leaves, [&](const Window& window) {
          return std::ranges::any_of(std::views::iota(0U, window.cut.size), [&](unsigned leaf) {
            return is_parity_of(window.truth_of(node).value_or(0), leaf);
          });
        });
  }
  return known->second;
}

std::vector<Node> Survey::carry_logic(std::vector<Node> near, std::size_t reach,
                                      bool passes_majorities) const {
  std::set<Node> seen(near.begin(), near.end());
  for (std::size_t at = 0; at < near.size() && near.size() < reach; ++at) {
    const Operation operation = graph_->operation(near[at]);
    if (at == 0 || operation == Operation::conjunction ||
        (passes_majorities && operation == Operation::majority)) {
      for (const Literal fanin : graph_->fanins(near[at])) {
        if (seen.insert(fanin.signal()).second) {
          near.push_back(fanin.signal());
        }
      }
    }
  }
  return near;
}

std::vector<Node> Survey::sums_near(std::vector<Node> near, std::size_t reach,
                                    const std::map<Node, Cut>& passed) {
  constexpr int most_steps = 3;
  constexpr std::size_t most_readers = 16;
  constexpr std::size_t most_near = 1000;
  near = carry_logic(std::move(near), reach, false);
  std::set<Node> seen(near.begin(), near.end());
  std::vector<Node> sums;
  for (std::size_t at = 0, step = 0; step < most_steps; ++step) {
    for (const std::size_t end = std::min(near.size(), most_near); at < end; ++at) {
      const std::span<const Node> readers = windows.readers(near[at]);
      for (const Node reader : readers.first(readers.size() > most_readers ? 0 : readers.size())) {
        if (!passed.contains(reader) && seen.insert(reader).second) {
          near.push_back(reader);
          sums.push_back(reader);
        }
      }
    }
  }
  std::erase_if(sums, [&](Node node) { return !may_be_sum(node); });
  return sums;
}

std::optional<Window> Survey::with_carry_restored(const Window& window, Node sum, unsigned first,
                                                  unsigned second) {
  const Cut& cut = window.cut;
  Truth rest = window.truth_of(sum).value_or(0);
  std::vector<Literal> inputs;
  for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
    if (leaf != first && leaf != second) {
      inputs.push_back(Literal::of(cut.nodes[leaf]));
      rest ^= input_truth[leaf];
    }
  }
  std::array<std::vector<Inputs>, 2> cases;  // of the pair, where the rest is 0 and where it is 1
  for (unsigned flips = 0; flips < 4; ++flips) {
    const Literal a = Literal::of(cut.nodes[first], flips % 2 == 1);
    const Literal b = Literal::of(cut.nodes[second], flips / 2 == 1);
    const Truth value = cofactor(cofactor(rest, first, !a.negated()), second, !b.negated());
    if (value != 0 && value != always) {
      return std::nullopt;
    }
    if (finder.were_together(a, b)) {
      cases[value & 1U].push_back({a, b, zero});
    }
  }
  const bool is_zero_rare = cases[0].size() < cases[1].size();
  const std::vector<Inputs>& rare = cases[is_zero_rare ? 0 : 1];
  if (rare.size() != 1 || cases[is_zero_rare ? 1 : 0].size() < 2) {
    return std::nullopt;
  }
  const Literal carry = graph_->make_and(rare[0][0], rare[0][1]);
  see_new_gates();
  if (window.has_leaf(carry.signal())) {
    return std::nullopt;
  }
  inputs.push_back(carry);
  const Cut parity = cut_of(Operation::parity, inputs, is_zero_rare);
  if (!finder.confirms(sum, parity)) {
    return std::nullopt;
  }
  return Window{parity, {{sum, parity.truth}}};
}

// The two bits of the last column decide the carry wherever they agree. So do the inputs of any AND
// in it, but those have no XOR or OR as well.
std::optional<Inputs> Survey::last_pair(Node carry, std::span<const Node> cone) const {
  for (const Node gate : cone) {
    const std::span<const Literal> fanins = graph_->fanins(gate);
    for (std::size_t pair = 0; pair < (fanins.size() == 3 ? 3 : fanins.size() / 2); ++pair) {
      const Literal x = fanins[pair / 2];
      const Literal y = fanins[pair == 0 ? 1 : 2];
      if ((graph_->operation(gate) != Operation::conjunction ||
           graph_->find(Operation::conjunction, !x, !y) || graph_->find(Operation::parity, x, y)) &&
          (finder.outvote(x, y, Literal::of(carry)) ||
           finder.outvote(!x, !y, Literal::of(carry)))) {
        return Inputs{x, y, zero};
      }
    }
  }
  return std::nullopt;
}

// Where those two bits differ, the carry out is the carry in.
std::optional<Window> Survey::with_sum_restored(Node carry) {
  constexpr std::size_t reach = 300;
  std::vector<Node> cone = carry_logic({carry}, reach, true);
  std::optional<Inputs> inputs = last_pair(carry, cone);
  if (!inputs) {
    return std::nullopt;
  }
  auto& [x, y, carry_in] = *inputs;
  std::map<Node, Literal> images{{x.signal(), one ^ x.negated()}, {y.signal(), zero ^ y.negated()}};
  const auto image = [&](Literal bit) {
    return images.contains(bit.signal()) ? images.at(bit.signal()) ^ bit.negated() : bit;
  };
  std::ranges::sort(cone);
  for (const Node node : cone) {
    if (graph_->operation(node) != Operation::leaf) {
      images.emplace(node,
                     graph_->make(graph_->operation(node), list_of(graph_->fanins(node), image)));
    }
  }
  carry_in = images.at(carry);
  const Literal sum = make_parity({x, y, carry_in});
  if (std::set<Node>{0, carry, x.signal(), y.signal(), carry_in.signal(), sum.signal()}.size() <
      6) {
    return std::nullopt;
  }
  const Cut parity = cut_of(Operation::parity, *inputs, sum.negated());
  return Window{parity, {{sum.signal(), parity.truth}}};
}

}  // namespace relucc::mapping::words
