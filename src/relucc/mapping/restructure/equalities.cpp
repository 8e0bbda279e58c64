#include <algorithm>
#include <bit>

#include "relucc/mapping/stages.hpp"

namespace relucc::mapping {
namespace {

class EqualityFinder {
 public:
  EqualityFinder(const Logic& logic, const Settings& settings)
      : graph_(&logic.graph),
        readers_(count_readers(logic)),
        is_inner_(graph_->size()),
        // A comparison of k bits spans 2^(k + 1) values.
        block_(std::bit_width(static_cast<std::uint64_t>(settings.capacity)) - 2),
        rebuilder_(logic) {}

  Logic run() && {
    for (Node node = 1; node < graph_->size(); ++node) {
      if (is_and(node)) {
        for (const Literal fanin : graph_->fanins(node)) {
          is_inner_[fanin.signal()] =
              !fanin.negated() && readers_[fanin.signal()] == 1 && is_and(fanin.signal());
        }
      }
    }
    return std::move(rebuilder_).finish(readers_, [&](Node node) {
      const bool is_equality = is_and(node) && !is_inner_[node] && list_inputs(node);
      return is_equality ? build() : rebuilder_.copy(node);
    });
  }

 private:
  [[nodiscard]] bool is_and(Node node) const {
    return readers_[node] > 0 && graph_->operation(node) == Operation::conjunction;
  }
  [[nodiscard]] bool is_private_xor(Node node) const {
    return readers_[node] == 1 && graph_->operation(node) == Operation::parity;
  }

  /// An XOR costs less than a neuron if it is part of a wider one, or has an AND beside it.
  [[nodiscard]] bool takes_a_neuron(Node xor_node) const {
    const Literal a = graph_->fanins(xor_node)[0];
    const Literal b = graph_->fanins(xor_node)[1];
    return !is_private_xor(a.signal()) && !is_private_xor(b.signal()) &&
           std::ranges::none_of(std::array{0U, 1U, 2U, 3U}, [&](unsigned flips) {
             const auto both =
                 graph_->find(Operation::conjunction, a ^ (flips % 2 == 1), b ^ (flips >= 2));
             return both && readers_[both->signal()] > 0;
           });
  }

  /// Sorts the inputs of a tree of ANDs, and says whether enough of them are XORs.
  bool list_inputs(Node root) {
    constexpr std::size_t fewest_pairs = 4;
    pairs_.clear();
    others_.clear();
    for (waiting_.assign(1, root); !waiting_.empty();) {
      const Node node = waiting_.back();
      waiting_.pop_back();
      for (const Literal fanin : graph_->fanins(node)) {
        if (is_inner_[fanin.signal()]) {
          waiting_.push_back(fanin.signal());
        } else if (is_private_xor(fanin.signal()) && takes_a_neuron(fanin.signal())) {
          pairs_.push_back(fanin);
        } else {
          others_.push_back(rebuilder_[fanin]);
        }
      }
    }
    return pairs_.size() >= fewest_pairs;
  }

  Literal build() {
    Graph& graph = rebuilder_.graph();
    std::ranges::sort(pairs_);
    const std::size_t blocks = (pairs_.size() + block_ - 1) / block_;
    for (std::size_t block = 0, pair = 0; block < blocks; ++block) {
      Literal at_least = one;
      Literal at_most = one;
      for (; pair < pairs_.size() * (block + 1) / blocks; ++pair) {
        const std::span<const Literal> fanins = graph_->fanins(pairs_[pair].signal());
        const Literal a = rebuilder_[fanins[0]];
        const Literal b = rebuilder_[fanins[1]] ^ !pairs_[pair].negated();
        at_least = graph.make_majority(at_least, a, !b);
        at_most = graph.make_majority(at_most, !a, b);
      }
      others_.insert(others_.end(), {at_least, at_most});
    }
    return graph.make_tree(Operation::conjunction, others_);
  }

  const Graph* graph_;
  std::vector<std::uint32_t> readers_;
  std::vector<bool> is_inner_;  // an AND that only a larger one reads
  std::size_t block_;
  Rebuilder rebuilder_;
  std::vector<Node> waiting_;
  std::vector<Literal> pairs_;
  std::vector<Literal> others_;  // of the new graph
};

}  // namespace

Logic compare_words(const Logic& logic, const Settings& settings) {
  return EqualityFinder(logic, settings).run();
}

}  // namespace relucc::mapping
