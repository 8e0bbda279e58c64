#include "relucc/mapping/words/regroup.hpp"

#include <algorithm>
#include <numeric>

#include "relucc/core/depth_first.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"

namespace relucc::mapping::words {
namespace {

class Regrouper {
 public:
  explicit Regrouper(const Logic& logic)
      : graph_(&logic.graph), readers_(count_readers(logic)), rebuilder_(logic) {}

  std::optional<Logic> run() && {
    Logic logic = std::move(rebuilder_).finish(readers_, [&](Node node) { return image_of(node); });
    return has_changed_ ? std::optional(std::move(logic)) : std::nullopt;
  }

 private:
  Literal image_of(Node node) {
    report_turn("regrouping", node, readers_.size());
    const Operation operation = graph_->operation(node);
    const std::optional<Literal> image =
        operation == Operation::majority ? std::nullopt : regrouped(node, operation);
    has_changed_ = has_changed_ || image.has_value();
    return image ? *image : rebuilder_.copy(node);
  }

  /// Takes in the gates of the same kind that nothing else reads.
  void flatten(Node root, Operation operation) {
    constexpr std::size_t most_parts = 6;
    parts_.assign(graph_->fanins(root).begin(), graph_->fanins(root).end());
    inner_.assign(1, root);
    for (std::size_t at = 0; at < parts_.size() && parts_.size() < most_parts;) {
      const Node node = parts_[at].signal();
      if (parts_[at].negated() || readers_[node] > 1 || graph_->operation(node) != operation) {
        ++at;
        continue;
      }
      inner_.push_back(node);
      parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(at));
      parts_.insert(parts_.end(), graph_->fanins(node).begin(), graph_->fanins(node).end());
    }
  }

  std::optional<Literal> regrouped(Node root, Operation operation) {
    flatten(root, operation);
    std::vector<Literal> groups;
    for (std::size_t i = 0; inner_.size() > 1 && i < parts_.size(); ++i) {
      for (std::size_t j = i + 1; j < parts_.size(); ++j) {
        if (const std::optional<Literal> pair = joined(operation, parts_[i], parts_[j])) {
          groups.push_back(*pair);
          parts_[i] = parts_[j] = lost;
        }
      }
    }
    if (groups.empty()) {
      return std::nullopt;
    }
    for (const Literal part : parts_) {
      if (part != lost) {
        groups.push_back(rebuilder_[part]);
      }
    }
    return rebuilder_.graph().make_tree(operation, std::move(groups));
  }

  [[nodiscard]] bool is_live(const std::optional<Literal>& gate) const {
    return gate && readers_[gate->signal()] > 0;
  }

  /// The gate on two parts, if they belong together and are not yet.
  std::optional<Literal> joined(Operation operation, Literal a, Literal b) {
    if (a == lost || b == lost || a.signal() == b.signal()) {
      return std::nullopt;
    }
    const std::optional<Literal> known = graph_->find(operation, a, b);
    if (known && std::ranges::count(inner_, known->signal()) > 0) {
      return std::nullopt;
    }
    Graph& graph = rebuilder_.graph();
    if (operation == Operation::conjunction && spell_parity(a, b)) {
      const std::span<const Literal> fanins = graph_->fanins(a.signal());
      return graph.make_xor(rebuilder_[fanins[0]], rebuilder_[fanins[1]]);
    }
    for (const auto& [both, some] : {std::pair(a, b), std::pair(b, a)}) {
      if (const auto third =
              operation == Operation::conjunction ? voter(both, some) : std::nullopt) {
        const std::span<const Literal> fanins = graph_->fanins(both.signal());
        return !graph.make_majority(rebuilder_[fanins[0]], rebuilder_[fanins[1]],
                                    rebuilder_[*third]);
      }
    }
    if (is_live(known) ||
        (operation == Operation::parity && (has_carry(a, b) || has_carry(b, a)))) {
      return graph.make(operation, std::array{rebuilder_[a], rebuilder_[b]});
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_nand(Literal part) const {
    return part.negated() && graph_->operation(part.signal()) == Operation::conjunction;
  }

  /// z, if they are not (x and y), and not (z and w), where w is x or y, or is x xor y.
  [[nodiscard]] std::optional<Literal> voter(Literal both, Literal some) const {
    if (!is_nand(both) || !is_nand(some)) {
      return std::nullopt;
    }
    const Literal x = graph_->fanins(both.signal())[0];
    const Literal y = graph_->fanins(both.signal())[1];
    const std::span<const Literal> fanins = graph_->fanins(some.signal());
    for (std::size_t side = 0; side < 2; ++side) {
      if (graph_->find(Operation::conjunction, !x, !y) == !fanins[side] ||
          graph_->find(Operation::parity, x, y) == fanins[side]) {
        return fanins[1 - side];
      }
    }
    return std::nullopt;
  }

  /// Whether they are not (x and y), and not (not x and not y).
  [[nodiscard]] bool spell_parity(Literal a, Literal b) const {
    return is_nand(a) && is_nand(b) &&
           std::ranges::equal(graph_->fanins(a.signal()), graph_->fanins(b.signal()), {}, {},
                              [](Literal fanin) { return !fanin; });
  }

  /// Whether their XOR would be the sum of a full adder whose carry is there.
  [[nodiscard]] bool has_carry(Literal pair, Literal third) const {
    if (graph_->operation(pair.signal()) != Operation::parity) {
      return false;
    }
    const std::span<const Literal> fanins = graph_->fanins(pair.signal());
    return std::ranges::any_of(std::array{0U, 1U, 2U, 3U}, [&](unsigned flips) {
      return is_live(graph_->find(Operation::majority, fanins[0] ^ (flips % 2 == 1),
                                  fanins[1] ^ (flips / 2 == 1), third));
    });
  }

  const Graph* graph_;
  std::vector<std::uint32_t> readers_;
  Rebuilder rebuilder_;
  std::vector<Literal> parts_;
  std::vector<Node> inner_;
  bool has_changed_ = false;
};

/// The factors of an AND of two ANDs, ascending. Empty for any other gate.
std::vector<Literal> four_factors(const Graph& graph, Literal a, Literal b) {
  std::vector<Literal> factors;
  for (const Literal part : {a, b}) {
    if (part.negated() || graph.operation(part.signal()) != Operation::conjunction) {
      return {};
    }
    std::ranges::copy(graph.fanins(part.signal()), std::back_inserter(factors));
  }
  std::ranges::sort(factors);
  return factors;
}

}  // namespace

std::optional<Logic> restore_products(Logic logic) {
  const std::vector<std::uint32_t> readers = count_readers(logic);
  Graph& graph = logic.graph;
  std::map<std::vector<Literal>, Node> products;
  std::vector<std::array<Literal, 2>> added;
  for (Node node = 1; node < readers.size(); ++node) {
    report_turn("regrouping", node, readers.size());
    if (readers[node] == 0 || graph.operation(node) != Operation::conjunction) {
      continue;
    }
    const Literal a = graph.fanins(node)[0];
    const Literal b = graph.fanins(node)[1];
    if (!a.negated()) {
      products.emplace(four_factors(graph, a, b), node);
    } else if (!four_factors(graph, !a, !b).empty()) {
      added.push_back({!a, !b});
    }
  }
  std::map<Node, Literal> stand_ins;
  for (const auto& [a, b] : added) {
    const auto found = products.find(four_factors(graph, a, b));
    if (found != products.end() && graph.make_and(a, b).signal() != found->second) {
      stand_ins.emplace(found->second, graph.make_and(a, b));
    }
  }
  return with_stand_ins(logic, stand_ins);
}

std::optional<Logic> with_stand_ins(const Logic& logic, const std::map<Node, Literal>& stand_ins) {
  if (stand_ins.empty()) {
    return std::nullopt;
  }
  const Graph& graph = logic.graph;
  const std::vector<std::uint32_t> readers = count_readers(logic);
  const auto reads = [&](Node node) {
    const auto found = stand_ins.find(node);
    return found == stand_ins.end() ? graph.fanins(node) : std::span(&found->second, 1);
  };
  std::vector<Node> live(graph.size());
  std::iota(live.begin(), live.end(), 0);
  std::erase_if(live, [&](Node node) { return readers[node] == 0; });
  bool has_cycle = false;
  DepthFirstOrder sorted(graph.size(), "regrouping");
  sorted.add(
      live, reads, [](Node /*reader*/, Literal read) { return read.signal(); },
      [&](auto /*cycle*/) { has_cycle = true; });
  if (has_cycle) {
    return std::nullopt;
  }
  Rebuilder rebuilder(logic);
  for (const Node node : sorted.order) {
    if (stand_ins.contains(node)) {
      rebuilder.set(node, rebuilder[stand_ins.at(node)]);
    } else if (graph.operation(node) != Operation::leaf) {
      rebuilder.set(node, rebuilder.copy(node));
    }
  }
  return std::move(rebuilder).finish();
}

std::optional<Logic> regroup_trees(const Logic& logic) { return Regrouper(logic).run(); }

}  // namespace relucc::mapping::words
