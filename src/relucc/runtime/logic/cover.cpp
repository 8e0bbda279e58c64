// Mapping with priority cuts: each node keeps the few cuts that have the least *flow*, which is
// the gates behind them, with each divided among its readers.

#include <algorithm>
#include <functional>

#include "relucc/core/progress.hpp"
#include "relucc/runtime/logic/optimise.hpp"

namespace relucc::planes {
namespace {

constexpr std::size_t kept_cuts = 4;
constexpr int cover_rounds = 3;

struct Cut {
  /// The node as a function of the cut.
  Gate gate;
  float flow = 0;
};

/// A node's best cuts, the best first.
struct Cuts {
  std::array<Cut, kept_cuts> cuts;
  std::size_t count = 0;

  void offer(const Cut& cut) {
    const auto held = std::span(cuts).first(count);
    if (std::ranges::any_of(held,
                            [&](const Cut& each) { return each.gate.fanins == cut.gate.fanins; })) {
      return;
    }
    const auto place = static_cast<std::size_t>(
        std::ranges::upper_bound(held, cut.flow, {}, &Cut::flow) - held.begin());
    if (place < kept_cuts) {
      count = std::min(count + 1, kept_cuts);
      std::shift_right(cuts.begin() + place, cuts.begin() + count, 1);
      cuts[place] = cut;
    }
  }
};

/// Adds the part's nodes to the leaves. False if there is no room.
bool unite(std::array<Node, 3>& leaves, const Gate& part) {
  for (const Node node : part.used()) {
    auto* const place =
        std::ranges::find_if(leaves, [&](Node leaf) { return leaf == node || leaf == 0; });
    if (place == leaves.end()) {
      return false;
    }
    *place = node;
  }
  return true;
}

Table table_on(const std::array<Node, 3>& leaves, const Gate& part) {
  std::array<Table, 3> inputs{};
  for (std::size_t input = 0; input < part.used().size(); ++input) {
    inputs[input] = input_table[std::ranges::find(leaves, part.fanins[input]) - leaves.begin()];
  }
  return compose(part.table, inputs);
}

class Coverer {
 public:
  explicit Coverer(const Logic& logic)
      : logic_(logic), cuts_(logic.graph.size()), chosen_(logic.graph.size()) {
    const std::vector<std::uint32_t> reads = count_reads(logic.graph.gates(), logic.outputs);
    readers_.assign(reads.begin(), reads.end());
    shares_.resize(reads.size());
  }

  Logic run() {
    const std::span<const Gate> gates = logic_.graph.gates();
    for (int round = 0; round < cover_rounds; ++round) {
      for (Node node = 0; node < gates.size(); ++node) {
        report_turn("optimising", node, gates.size());
        if (readers_[node] > 0 && !gates[node].is_leaf()) {
          if (round == 0) {
            find_cuts(node);
          }
          choose(node);
        }
      }
      // The readers that this cover gives each node are the best guess at those of the next.
      const std::vector<std::uint32_t> reads = count_reads(chosen_, logic_.outputs);
      for (std::size_t node = 0; node < reads.size(); ++node) {
        readers_[node] = (readers_[node] + 2 * static_cast<float>(reads[node])) / 3;
      }
    }
    return rebuild(logic_, chosen_);
  }

 private:
  [[nodiscard]] float flow_of(const Gate& gate) const {
    // Of two cuts that cost alike, the narrower merges better into its readers.
    constexpr float leaf_cost = 1.0F / 256;
    float flow = 1;
    for (const Node leaf : gate.used()) {
      flow += shares_[leaf] + leaf_cost;
    }
    return flow;
  }

  void choose(Node node) {
    const auto cuts = std::span(cuts_[node].cuts).first(cuts_[node].count);
    for (Cut& cut : cuts) {
      cut.flow = flow_of(cut.gate);
    }
    const Cut& best = *std::ranges::min_element(cuts, {}, &Cut::flow);
    chosen_[node] = best.gate;
    shares_[node] = best.flow / std::max(readers_[node], 1.0F);
  }

  void find_cuts(Node node) {
    std::array<Gate, 3> parts;
    combine(node, 0, {}, parts);
  }

  /// Tries the fanin itself and each of its cuts, with the parts chosen for the fanins before it.
  void combine(Node node, std::size_t input, std::array<Node, 3> leaves,
               std::array<Gate, 3>& parts) {
    const Gate& gate = logic_.graph.gates()[node];
    if (input == gate.used().size()) {
      std::ranges::sort(leaves, std::greater());
      const Gate cut{leaves,
                     compose(gate.table, {table_on(leaves, parts[0]), table_on(leaves, parts[1]),
                                          table_on(leaves, parts[2])})};
      cuts_[node].offer({cut, flow_of(cut)});
      return;
    }
    const Node fanin = gate.fanins[input];
    for (std::size_t choice = 0; choice <= cuts_[fanin].count; ++choice) {
      parts[input] =
          choice == 0 ? Gate{{fanin}, input_table[0]} : cuts_[fanin].cuts[choice - 1].gate;
      if (std::array<Node, 3> more = leaves; unite(more, parts[input])) {
        combine(node, input + 1, more, parts);
      }
    }
  }

  const Logic& logic_;
  std::vector<Cuts> cuts_;
  std::vector<Gate> chosen_;
  std::vector<float> readers_;
  std::vector<float> shares_;
};

}  // namespace

Logic cover(const Logic& logic) { return Coverer(logic).run(); }

}  // namespace relucc::planes
