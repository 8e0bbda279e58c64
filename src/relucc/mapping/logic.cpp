#include "relucc/mapping/logic.hpp"

#include <algorithm>

namespace relucc::mapping {

std::vector<std::uint32_t> count_readers(const Logic& logic) {
  std::vector<std::uint32_t> readers(logic.graph.size());
  for (const Literal root : logic.roots) {
    ++readers[root.signal()];
  }
  for (auto node = static_cast<Node>(readers.size() - 1); node > 0; --node) {
    if (readers[node] > 0) {
      for (const Literal fanin : logic.graph.fanins(node)) {
        ++readers[fanin.signal()];
      }
    }
  }
  return readers;
}

Rebuilder::Rebuilder(const Logic& old) : old_(&old), images_(old.graph.size(), lost) {
  images_[0] = zero;
  for (const Node leaf : old.graph.leaves()) {
    images_[leaf] = graph_.make_leaf();
  }
}

Literal Rebuilder::copy(Node old) {
  std::array<Literal, 3> fanins;
  std::ranges::transform(old_->graph.fanins(old), fanins.begin(),
                         [&](Literal fanin) { return (*this)[fanin]; });
  return graph_.make(old_->graph.operation(old), fanins);
}

Logic Rebuilder::finish() && {
  Logic logic{std::move(graph_), old_->roots, old_->leaf_layers, old_->bits};
  for (Literal& root : logic.roots) {
    root = (*this)[root];
  }
  for (Literal& bit : logic.bits) {
    bit = bit == lost ? lost : (*this)[bit];
  }
  return logic;
}

}  // namespace relucc::mapping
