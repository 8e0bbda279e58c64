#include "relucc/mapping/words/leaves.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>

namespace relucc::mapping::words {
namespace {

using Nodes = std::set<Node>;

/// A gate with the gates just behind it, and the other nodes that they read.
struct Cone {
  Nodes gates;
  Nodes leaves;
};

/// Goes back from a gate through those that `opens` accepts. Empty unless they are few.
std::optional<Cone> cone_of(const Graph& graph, Node root, const auto& opens) {
  constexpr std::size_t most_gates = 32;
  constexpr std::size_t most_leaves = 10;
  Cone cone;
  for (Nodes waiting{root}; !waiting.empty();) {
    const Node node = waiting.extract(std::prev(waiting.end())).value();
    if (graph.operation(node) != Operation::leaf && (node == root || opens(node))) {
      cone.gates.insert(node);
      for (const Literal fanin : graph.fanins(node)) {
        waiting.insert(fanin.signal());
      }
    } else {
      cone.leaves.insert(node);
    }
    if (cone.gates.size() > most_gates || cone.leaves.size() > most_leaves) {
      return std::nullopt;
    }
  }
  return cone.gates.empty() ? std::nullopt : std::optional(cone);
}

/// For a cone with no more leaves than a cut has.
Cut function_of(const Graph& graph, const Cone& cone) {
  Cut cut;
  std::map<Node, Truth> truths;
  for (const Node leaf : cone.leaves) {
    truths[leaf] = input_truth[cut.size];
    cut.nodes[cut.size++] = leaf;
  }
  for (const Node gate : cone.gates) {
    std::array<Truth, 3> fanins{};
    std::ranges::transform(graph.fanins(gate), fanins.begin(), [&](Literal fanin) {
      return truths.at(fanin.signal()) ^ flip(fanin.negated());
    });
    cut.truth = truths[gate] = apply(graph.operation(gate), fanins[0], fanins[1], fanins[2]);
  }
  return cut;
}

class LeafOpener {
 public:
  LeafOpener(const Sum& sum, const Adders& adders)
      : sum_(&sum), adders_(&adders), graph_(&adders.graph()) {
    for (const auto& [node, cut] : sum.definitions) {
      for (const Node leaf : cut.leaves()) {
        if (!sum.definitions.contains(leaf)) {
          own_taps_[leaf] += adders.giving(node) == nullptr ? 1 : 0;
        }
      }
    }
  }

  [[nodiscard]] Sum with_plain_products() const {
    Sum sum = *sum_;
    for (const auto& [leaf, taps] : own_taps_) {
      if (const std::optional<Cut> cut = is_private(leaf) ? gated_form(leaf) : std::nullopt) {
        sum.definitions[leaf] = *cut;
      }
    }
    return sum;
  }

  // A row of such a product is chosen by a few selectors, which are functions of fewer bits still.
  // On those bits, the terms of higher degree cancel along the row.
  [[nodiscard]] Sum with_recoded_products() {
    for (const auto& [leaf, taps] : own_taps_) {
      for (int round = 0; round < 6 && is_private(leaf); ++round) {
        const std::optional<Cone> cone = product_cone(leaf);
        if (!cone || cone->leaves.size() < 3 || !note_selectors(cone->leaves)) {
          break;
        }
      }
    }
    Sum sum = *sum_;
    for (const auto& [leaf, taps] : own_taps_) {
      if (!selectors_.empty() && !code_bits_.contains(leaf) &&
          (is_private(leaf) || selectors_.contains(leaf))) {
        define_gates(sum, product_cone(leaf));
      }
    }
    std::ranges::copy_if(selectors_, std::back_inserter(sum.factors),
                         [&](Node node) { return sum.definitions.contains(node); });
    return sum;
  }

  // With a radix of 8 or more, some rows take a multiple of the operand, which an adder gives.
  [[nodiscard]] Sum with_multiples(Sum sum) const {
    Nodes factors;
    for (const auto& [node, cut] : sum.definitions) {
      factors.insert(cut.leaves().begin(), cut.leaves().end());
    }
    Nodes waiting;
    std::ranges::copy_if(factors, std::inserter(waiting, waiting.end()), [&](Node node) {
      return !sum.definitions.contains(node) && !own_taps_.contains(node) && is_of_multiple(node);
    });
    std::vector<Node> multiples;
    while (!waiting.empty()) {
      const Node node = waiting.extract(std::prev(waiting.end())).value();
      if (graph_->operation(node) == Operation::leaf || sum.definitions.contains(node)) {
        continue;
      }
      const std::optional<Cone> cone = cone_above_adders(node);
      if (is_of_full_adder(node)) {
        sum.definitions[node] = definition_of(*adders_->giving(node), node);
      } else if (cone) {
        define_gates(sum, cone);
      } else {
        continue;
      }
      multiples.push_back(node);
      const std::span<const Node> inputs = sum.definitions[node].leaves();
      std::ranges::copy_if(
          is_of_full_adder(node) ? Nodes(inputs.begin(), inputs.end()) : cone->leaves,
          std::inserter(waiting, waiting.end()), [&](Node input) { return !is_shared(input); });
    }
    sum.factors.insert(sum.factors.begin(), multiples.rbegin(), multiples.rend());
    return sum;
  }

 private:
  /// As the bits of a product's operands are.
  [[nodiscard]] bool is_shared(Node node) const { return adders_->reads(node) >= 4; }
  [[nodiscard]] bool is_all_shared(const Nodes& nodes) const {
    return std::ranges::all_of(nodes, [&](Node node) {
      return is_shared(node) || code_bits_.contains(node) ||
             graph_->operation(node) == Operation::leaf;
    });
  }
  [[nodiscard]] bool is_private(Node leaf) const {
    return adders_->taps(leaf) <= own_taps_.at(leaf);
  }

  [[nodiscard]] bool is_of_full_adder(Node node) const {
    return adders_->giving(node) != nullptr && adders_->giving(node)->operands().size() == 3;
  }

  [[nodiscard]] std::optional<Cone> cone_above_adders(Node root) const {
    return cone_of(*graph_, root,
                   [&](Node node) { return !is_shared(node) && !is_of_full_adder(node); });
  }

  /// An adder's output, or a few gates after a carry, as the top bits of a sum often are.
  [[nodiscard]] bool is_of_multiple(Node node) const {
    if (adders_->giving(node) != nullptr) {
      return !(code_bits_.contains(node) && adders_->is_sum(node));
    }
    const std::optional<Cone> cone = cone_above_adders(node);
    return cone && std::ranges::any_of(cone->leaves, [&](Node leaf) {
             return is_of_full_adder(leaf) && !adders_->is_sum(leaf);
           });
  }

  /// Whether it has degree two, with a shared bit to gate each product.
  [[nodiscard]] bool is_gated(const Cut& cut) const {
    const std::array<int, 64> coefficients = coefficients_of(cut);
    unsigned shared = 0;
    for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
      shared |= is_shared(cut.nodes[leaf]) ? 1U << leaf : 0;
    }
    for (unsigned inputs = 0; inputs < coefficients.size(); ++inputs) {
      const int degree = coefficients[inputs] == 0 ? 0 : std::popcount(inputs);
      if (degree > 2 || (degree == 2 && (inputs & shared) == 0)) {
        return false;
      }
    }
    return true;
  }

  /// An AND or XOR with a shared bit, or else a choice by one.
  [[nodiscard]] std::optional<Cut> gated_form(Node leaf) const {
    for (const bool opens_fanins : {false, true}) {
      const auto cone = cone_of(*graph_, leaf, [&](Node node) {
        return opens_fanins && adders_->reads(node) == 1 &&
               std::ranges::count(graph_->fanins(leaf), node, &Literal::signal) > 0;
      });
      if (cone && cone->leaves.size() <= truth_inputs && is_gated(function_of(*graph_, *cone))) {
        return function_of(*graph_, *cone);
      }
    }
    return std::nullopt;
  }

  /// The gates between a node and the shared bits that it is a function of.
  [[nodiscard]] std::optional<Cone> product_cone(Node root) const {
    const std::optional<Cone> cone = cone_of(*graph_, root, [&](Node node) {
      return selectors_.contains(node) || !(is_shared(node) || code_bits_.contains(node));
    });
    return cone && is_all_shared(cone->leaves) ? cone : std::nullopt;
  }

  void define_gates(Sum& sum, const std::optional<Cone>& cone) const {
    for (const Node gate : cone ? cone->gates : Nodes()) {
      sum.definitions.emplace(gate, cut_of(graph_->operation(gate), graph_->fanins(gate), false));
    }
  }

  /// The most gates among the leaves that can give way to what is behind them, for no more leaves.
  [[nodiscard]] Cone step_behind(const Nodes& leaves) const {
    constexpr std::size_t most_tried = 7;
    std::vector<Cone> cones;
    for (const Node leaf : leaves) {
      if (cones.size() == most_tried || is_of_full_adder(leaf)) {
        continue;
      }
      auto cone = cone_of(*graph_, leaf, [&](Node node) { return !leaves.contains(node); });
      if (cone && std::ranges::includes(leaves, cone->leaves)) {
        return *cone;  // a function of the others
      }
      cone = cone_of(*graph_, leaf, [&](Node node) {
        return adders_->reads(node) < 2 || selectors_.contains(node);
      });
      if (cone && cone->leaves.size() < leaves.size()) {
        cones.push_back(*cone);
      }
    }
    Cone best{{}, leaves};
    for (std::size_t chosen = 1; chosen < std::size_t{1} << cones.size(); ++chosen) {
      Cone both{{}, leaves};
      for (std::size_t k = 0; k < cones.size(); ++k) {
        if (((chosen >> k) & 1U) != 0) {
          both.gates.insert(cones[k].gates.begin(), cones[k].gates.end());
          both.leaves.insert(cones[k].leaves.begin(), cones[k].leaves.end());
        }
      }
      std::erase_if(both.leaves, [&](Node node) { return both.gates.contains(node); });
      if (std::pair(both.leaves.size(), best.gates.size()) <
          std::pair(best.leaves.size(), both.gates.size())) {
        best = std::move(both);
      }
    }
    return best;
  }

  /// Whether there were any.
  bool note_selectors(const Nodes& leaves) {
    const Cone cone = step_behind(leaves);
    selectors_.insert(cone.gates.begin(), cone.gates.end());
    std::ranges::set_difference(cone.leaves, leaves, std::inserter(code_bits_, code_bits_.end()));
    for (const Node gate : cone.gates) {
      code_bits_.erase(gate);
    }
    return !cone.gates.empty();
  }

  const Sum* sum_;
  const Adders* adders_;
  const Graph* graph_;
  std::map<Node, std::uint32_t> own_taps_;  // for each leaf, the top column's XORs that read it
  Nodes selectors_;
  Nodes code_bits_;
};

}  // namespace

std::array<int, 64> coefficients_of(const Cut& cut) {
  std::array<int, 64> coefficients{};
  const unsigned points = 1U << cut.size;
  for (unsigned point = 0; point < points; ++point) {
    coefficients[point] = static_cast<int>((cut.truth >> point) & 1U);
  }
  for (unsigned input = 1; input < points; input *= 2) {
    for (unsigned point = 0; point < points; ++point) {
      coefficients[point] -= (point & input) != 0 ? coefficients[point ^ input] : 0;
    }
  }
  return coefficients;
}

std::vector<Sum> with_leaves_opened(const Sum& sum, const Adders& adders) {
  LeafOpener opener(sum, adders);
  std::vector<Sum> variants;
  const auto keep_if_more = [&](Sum variant, const Sum& before) {
    const bool is_more = variant.definitions.size() > before.definitions.size();
    if (is_more) {
      variants.push_back(std::move(variant));
    }
    return is_more;
  };
  keep_if_more(opener.with_plain_products(), sum);
  if (!sum.offers.empty()) {
    Sum wider = sum;
    wider.definitions.merge(wider.offers);
    keep_if_more(std::move(wider), sum);
  }
  if (keep_if_more(opener.with_recoded_products(), sum)) {
    keep_if_more(opener.with_multiples(variants.back()), variants.back());
  }
  return variants;
}

}  // namespace relucc::mapping::words
