#include <algorithm>
#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>

#include "relucc/mapping/stages.hpp"

namespace relucc::mapping {
namespace {

/// A few wide cells span a lower tree, and its gates may have other uses as they stand.
constexpr std::uint32_t tallest_kept = 32;

class Balancer {
 public:
  explicit Balancer(const Logic& logic)
      : graph_(&logic.graph),
        readers_(count_readers(logic)),
        heights_(graph_->size()),
        is_dissolved_(graph_->size()),
        rebuilder_(logic) {}

  Logic run() && {
    find_tall_trees();
    return std::move(rebuilder_).finish(readers_, [&](Node node) {
      if (is_dissolved_[node]) {
        return lost;
      }
      return heights_[node] > tallest_kept ? regroup(node) : rebuilder_.copy(node);
    });
  }

 private:
  /// Whether the fanin is part of its reader's tree. A parity reads no complements.
  [[nodiscard]] bool is_branch(Node reader, Literal fanin) const {
    const Operation operation = graph_->operation(reader);
    return operation != Operation::majority && graph_->operation(fanin.signal()) == operation &&
           !fanin.negated() && readers_[fanin.signal()] == 1;
  }

  void find_tall_trees() {
    for (Node node = 1; node < graph_->size(); ++node) {
      for (const Literal fanin : graph_->fanins(node)) {
        const std::uint32_t below = is_branch(node, fanin) ? heights_[fanin.signal()] : 0;
        heights_[node] = std::max(heights_[node], below + 1);
      }
    }
    for (auto node = static_cast<Node>(graph_->size() - 1); node > 0; --node) {
      if (readers_[node] > 0 && (is_dissolved_[node] || heights_[node] > tallest_kept)) {
        for (const Literal fanin : graph_->fanins(node)) {
          is_dissolved_[fanin.signal()] = is_branch(node, fanin);
        }
      }
    }
  }

  Literal regroup(Node top) {
    using Part = std::pair<std::uint32_t, Literal>;
    std::priority_queue<Part, std::vector<Part>, std::greater<>> earliest;
    for (std::vector<Literal> open{Literal::of(top)}; !open.empty();) {
      const Literal next = open.back();
      open.pop_back();
      if (next.signal() == top || is_dissolved_[next.signal()]) {
        std::ranges::copy(graph_->fanins(next.signal()), std::back_inserter(open));
      } else {
        earliest.emplace(level(rebuilder_[next]), rebuilder_[next]);
      }
    }
    while (earliest.size() > 1) {
      std::array<Literal, 2> pair;
      for (Literal& part : pair) {
        part = earliest.top().second;
        earliest.pop();
      }
      const Literal joined = rebuilder_.graph().make(graph_->operation(top), pair);
      earliest.emplace(level(joined), joined);
    }
    return earliest.top().second;
  }

  /// In the new graph.
  std::uint32_t level(Literal literal) {
    while (levels_.size() <= literal.signal()) {
      std::uint32_t highest = 0;
      for (const Literal fanin : rebuilder_.graph().fanins(static_cast<Node>(levels_.size()))) {
        highest = std::max(highest, levels_[fanin.signal()] + 1);
      }
      levels_.push_back(highest);
    }
    return levels_[literal.signal()];
  }

  const Graph* graph_;
  std::vector<std::uint32_t> readers_;
  std::vector<std::uint32_t> heights_;
  std::vector<bool> is_dissolved_;
  std::vector<std::uint32_t> levels_;
  Rebuilder rebuilder_;
};

/// Chains whose links have other readers too, as in a prefix OR. The last link of each block is
/// made from the blocks' totals, which form such a chain in turn.
class PrefixBalancer {
 public:
  explicit PrefixBalancer(const Logic& logic)
      : graph_(&logic.graph),
        readers_(count_readers(logic)),
        links_(graph_->size()),
        rebuilder_(logic) {}

  /// Marks the links of the long chains, and says whether they are an eighth of the gates.
  bool find_chains() {
    std::vector<std::uint32_t> levels(graph_->size());
    std::vector<std::uint32_t> first_levels(graph_->size());
    std::vector<bool> is_continued(graph_->size());
    for (Node node = 1; node < graph_->size(); ++node) {
      const std::span<const Literal> fanins = graph_->fanins(node);
      for (const Literal fanin : fanins) {
        levels[node] = std::max(levels[node], levels[fanin.signal()] + 1);
      }
      first_levels[node] = levels[node];
      if (readers_[node] == 0 || fanins.size() != 2) {
        continue;
      }
      const std::size_t side = levels[fanins[0].signal()] > levels[fanins[1].signal()] ? 0 : 1;
      const Node before = fanins[side].signal();
      // Blocks gain nothing where each link waits for a signal that comes as late as the chain.
      if (graph_->operation(before) == graph_->operation(node) && !fanins[side].negated() &&
          !is_continued[before] &&
          levels[fanins[1 - side].signal()] <= first_levels[before] + tallest_kept) {
        is_continued[before] = true;
        first_levels[node] = first_levels[before];
        links_[node] = {before, fanins[1 - side], links_[before].place + 1};
      }
    }
    for (auto node = static_cast<Node>(graph_->size() - 1); node > 0; --node) {
      Link& link = links_[node];
      link.is_long = link.place > 0 && (link.is_long || link.place > longest_kept);
      links_[link.before].is_long = link.is_long;
    }
    const auto links = static_cast<std::size_t>(std::ranges::count_if(links_, &Link::is_long));
    return links > 0 && 8 * links >= graph_->size() - graph_->leaves().size();
  }

  Logic run() && {
    return std::move(rebuilder_).finish(readers_, [&](Node node) {
      return links_[node].is_long ? extend(node) : rebuilder_.copy(node);
    });
  }

 private:
  /// Mapping a shorter chain again and again finds its blocks.
  static constexpr std::uint32_t longest_kept = 256;

  struct Link {
    Node before = 0;
    Literal added;
    std::uint32_t place = 0;
    bool is_long = false;
  };

  /// For each height, the parts of the block that is being filled, and the prefix before them.
  struct Block {
    Literal before;
    std::vector<Literal> parts;
  };

  Literal extend(Node node) {
    const Link& link = links_[node];
    const Operation operation = graph_->operation(node);
    // A block and the prefix before it fit one cell of one layer.
    const std::size_t full = operation == Operation::parity ? 4 : 32;
    Graph& graph = rebuilder_.graph();
    std::vector<Block> blocks = std::move(open_[link.before]);
    open_.erase(link.before);
    Literal part = rebuilder_[link.added];
    Literal before = rebuilder_[Literal::of(link.before)];
    for (std::size_t height = 0;; ++height) {
      blocks.resize(std::max(blocks.size(), height + 1));
      Block& block = blocks[height];
      if (block.parts.empty()) {
        block.before = before;
      }
      block.parts.push_back(part);
      if (block.parts.size() < full) {
        break;
      }
      part = graph.make_tree(operation, std::exchange(block.parts, {}));
      before = block.before;
    }
    open_[node] = std::move(blocks);
    return graph.make(operation, std::array{before, part});
  }

  const Graph* graph_;
  std::vector<std::uint32_t> readers_;
  std::vector<Link> links_;
  std::unordered_map<Node, std::vector<Block>> open_;  // by each chain's latest link
  Rebuilder rebuilder_;
};

}  // namespace

Logic balance_trees(const Logic& logic) { return Balancer(logic).run(); }

std::optional<Logic> balance_prefixes(const Logic& logic) {
  PrefixBalancer balancer(logic);
  return balancer.find_chains() ? std::optional(std::move(balancer).run()) : std::nullopt;
}

}  // namespace relucc::mapping
