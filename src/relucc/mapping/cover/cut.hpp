#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "relucc/logic/truth.hpp"
#include "relucc/mapping/logic.hpp"
#include "relucc/network/slots.hpp"

namespace relucc::mapping {

/// A node as a function of a few earlier ones.
struct Cut {
  std::array<Node, truth_inputs> nodes{};  // ascending
  unsigned size = 0;
  /// A bit for each leaf's number modulo 32, to rule most unions and subsets out at once.
  std::uint32_t signature = 0;
  Truth truth = 0;

  /// The node as a function of itself.
  [[nodiscard]] static Cut of(Node node) { return {{node}, 1, 1U << (node % 32), input_truth[0]}; }
  [[nodiscard]] std::span<const Node> leaves() const { return std::span(nodes).first(size); }

  [[nodiscard]] bool is_within(const Cut& other) const {
    return (signature & ~other.signature) == 0 && std::ranges::includes(other.leaves(), leaves());
  }

  /// This function, on the leaves of a cut that has all of its own.
  [[nodiscard]] Truth truth_on(const Cut& wider) const {
    Truth moved = truth;
    unsigned to = wider.size;
    for (unsigned from = size; from-- > 0;) {
      do {
        --to;
      } while (wider.nodes[to] != nodes[from]);
      if (to == from) {
        break;
      }
      moved = swap_inputs(moved, from, to);
    }
    return moved;
  }

  void drop_unused_leaves() {
    unsigned kept = 0;
    signature = 0;
    for (unsigned leaf = 0; leaf < size; ++leaf) {
      if (depends_on(truth, leaf)) {
        truth = kept == leaf ? truth : swap_inputs(truth, kept, leaf);
        signature |= 1U << (nodes[leaf] % 32);
        nodes[kept++] = nodes[leaf];
      }
    }
    size = kept;
  }
};

/// Gives `both` the leaves of two cuts, if there are at most `most`.
[[nodiscard]] inline bool unite(const Cut& a, const Cut& b, unsigned most, Cut& both) {
  both.signature = a.signature | b.signature;
  if (a.size + b.size > most && count_ones(both.signature) > most) {
    return false;
  }
  both.size = 0;
  for (unsigned i = 0, j = 0; i < a.size || j < b.size;) {
    if (both.size == most) {
      return false;
    }
    const Node from_a = i < a.size ? a.nodes[i] : ~Node{0};
    const Node from_b = j < b.size ? b.nodes[j] : ~Node{0};
    both.nodes[both.size++] = std::min(from_a, from_b);
    i += from_a <= from_b ? 1 : 0;
    j += from_b <= from_a ? 1 : 0;
  }
  return true;
}

/// Calls visit(cut, first, second) for each cut of a gate that unites one cut of each fanin and has
/// at most `most` leaves. `first` and `second` are the truths of two fanins on it.
template <typename CutsOf, typename Visit>
void for_each_cut(const Graph& graph, Node node, unsigned most, CutsOf cuts_of, Visit visit) {
  const std::span<const Literal> fanins = graph.fanins(node);
  const Operation operation = graph.operation(node);
  const auto finish = [&](Cut& cut, const Cut& a, const Cut& b, Truth third) {
    const Truth first = a.truth_on(cut) ^ flip(fanins[0].negated());
    const Truth second = b.truth_on(cut) ^ flip(fanins[1].negated());
    cut.truth = apply(operation, first, second, third);
    cut.drop_unused_leaves();
    visit(cut, first, second);
  };
  Cut pair;
  Cut triple;
  for (const Cut& a : cuts_of(fanins[0].signal())) {
    for (const Cut& b : cuts_of(fanins[1].signal())) {
      if (!unite(a, b, most, pair)) {
        continue;
      }
      if (operation != Operation::majority) {
        finish(pair, a, b, 0);
        continue;
      }
      for (const Cut& c : cuts_of(fanins[2].signal())) {
        if (unite(pair, c, most, triple)) {
          finish(triple, a, b, c.truth_on(triple) ^ flip(fanins[2].negated()));
        }
      }
    }
  }
}

/// Storage for a value a node, held only from the node's turn until its last reader's.
template <typename Value>
class Frontier {
 public:
  explicit Frontier(std::vector<std::uint32_t> readers) : slots_(std::move(readers)) {}

  /// The value may be that of a node now closed, so that its buffers serve again.
  Value& open(Node node) {
    const std::uint32_t slot = slots_.write(node);
    values_.resize(slots_.count());
    return values_[slot];
  }
  [[nodiscard]] const Value& operator[](Node node) const { return values_[slots_.of(node)]; }
  void finish_reading(std::span<const Literal> fanins) {
    for (const Literal fanin : fanins) {
      slots_.read(fanin.signal());
    }
  }

 private:
  Slots slots_;
  std::vector<Value> values_;
};

}  // namespace relucc::mapping
