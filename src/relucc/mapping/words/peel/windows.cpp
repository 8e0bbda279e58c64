#include "relucc/mapping/words/peel/windows.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace relucc::mapping::words {

std::optional<Truth> Window::truth_of(Node node) const {
  for (unsigned leaf = 0; leaf < cut.size; ++leaf) {
    if (cut.nodes[leaf] == node) {
      return input_truth[leaf];
    }
  }
  const auto found = std::ranges::find(gates, node, &Gate::node);
  return found == gates.end() ? std::nullopt : std::optional(found->truth);
}

Windows::Windows(const Logic& logic)
    : graph_(&logic.graph),
      readers_(graph_->size()),
      truths_(graph_->size()),
      homes_(graph_->size()) {
  const std::vector<std::uint32_t> counts = count_readers(logic);
  for (Node node = 1; node < counts.size(); ++node) {
    for (const Literal fanin : graph_->fanins(counts[node] > 0 ? node : 0)) {
      readers_[fanin.signal()].push_back(node);
    }
  }
}

void Windows::see_new_gates() {
  for (auto node = static_cast<Node>(readers_.size()); node < graph_->size(); ++node) {
    readers_.emplace_back();
    for (const Literal fanin : graph_->fanins(node)) {
      readers_[fanin.signal()].push_back(node);
    }
  }
  truths_.resize(readers_.size());
  homes_.resize(readers_.size());
}

void Windows::fill(Window& window) {
  constexpr std::size_t most_gates = 100;
  constexpr std::size_t most_readers = 512;
  ++made_;
  for (unsigned leaf = 0; leaf < window.cut.size; ++leaf) {
    homes_[window.cut.nodes[leaf]] = made_;
    truths_[window.cut.nodes[leaf]] = input_truth[leaf];
  }
  const auto is_inside = [&](Literal fanin) { return homes_[fanin.signal()] == made_; };
  const auto add_readers = [&](Node node) {
    for (const Node reader : readers(readers(node).size() > most_readers ? 0 : node)) {
      const std::span<const Literal> fanins = graph_->fanins(reader);
      if (homes_[reader] != made_ && std::ranges::all_of(fanins, is_inside)) {
        std::array<Truth, 3> inputs{};
        std::ranges::transform(fanins, inputs.begin(), [&](Literal fanin) {
          return truths_[fanin.signal()] ^ flip(fanin.negated());
        });
        homes_[reader] = made_;
        truths_[reader] = apply(graph_->operation(reader), inputs[0], inputs[1], inputs[2]);
        window.gates.push_back({reader, truths_[reader]});
      }
    }
  };
  window.gates.clear();
  std::ranges::for_each(window.cut.leaves(), add_readers);
  for (std::size_t at = 0; at < std::min(window.gates.size(), most_gates); ++at) {
    add_readers(window.gates[at].node);
  }
}

// A cut may have to widen a little before its paths meet again.
bool Windows::any_around(Node gate, unsigned most_leaves,
                         const std::function<bool(const Window&)>& accept) {
  const std::size_t most_cuts = std::size_t{4} << most_leaves;
  using Leaves = std::vector<Node>;
  std::set<Leaves> seen;
  std::multimap<std::size_t, const Leaves*> waiting;
  const auto push_behind = [&](Leaves leaves, Node opened) {
    std::erase(leaves, opened);
    std::ranges::transform(graph_->fanins(opened), std::back_inserter(leaves), &Literal::signal);
    std::ranges::sort(leaves);
    leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());
    if (graph_->operation(opened) != Operation::leaf && leaves.size() <= most_leaves + 1) {
      if (const auto [cut, is_new] = seen.insert(std::move(leaves)); is_new) {
        waiting.emplace(cut->size(), &*cut);
      }
    }
  };
  push_behind({}, gate);
  Window window;
  for (std::size_t turn = 0; turn < most_cuts && !waiting.empty(); ++turn) {
    const Leaves& leaves = *waiting.extract(waiting.begin()).mapped();
    if (leaves.size() <= most_leaves) {
      window.cut.size = static_cast<unsigned>(leaves.size());
      std::ranges::copy(leaves, window.cut.nodes.begin());
      fill(window);
      if (accept(window)) {
        return true;
      }
    }
    std::ranges::for_each(leaves, [&](Node leaf) { push_behind(leaves, leaf); });
  }
  return false;
}

}  // namespace relucc::mapping::words
