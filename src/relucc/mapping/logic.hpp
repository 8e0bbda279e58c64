#pragma once

#include <cstdint>
#include <vector>

#include "relucc/logic/graph.hpp"

namespace relucc::mapping {

using logic::Graph, logic::Node, logic::Operation, logic::one, logic::zero;

/// Stands for a signal that the graph no longer computes.
inline constexpr Literal lost = Literal::of(INT32_MAX);

/// A graph with what the rest of the circuit wants of it.
struct Logic {
  Graph graph;
  /// The signals that must be computed.
  std::vector<Literal> roots;
  /// The layer at which each leaf is ready, in the order of Graph::leaves.
  std::vector<std::uint32_t> leaf_layers;
  /// Each bit of each wire of the source; `lost` for those that restructuring has removed.
  std::vector<Literal> bits;
};

/// For each node, how many roots and needed gates read it.
[[nodiscard]] std::vector<std::uint32_t> count_readers(const Logic& logic);

/// Builds a Logic anew, node by node, and carries its leaves, roots and bits over.
class Rebuilder {
 public:
  explicit Rebuilder(const Logic& old);

  [[nodiscard]] Graph& graph() { return graph_; }
  /// What a literal of the old graph has become, or `lost`.
  [[nodiscard]] Literal operator[](Literal old) const {
    return images_[old.signal()] == lost ? lost : images_[old.signal()] ^ old.negated();
  }
  void set(Node old, Literal image) { images_[old] = image; }
  /// The same gate, on the images of its fanins.
  Literal copy(Node old);
  [[nodiscard]] Logic finish() &&;
  /// Finishes, after giving each gate that has readers its `image_of(node)`, in order.
  [[nodiscard]] Logic finish(std::span<const std::uint32_t> readers, const auto& image_of) && {
    for (Node node = 1; node < readers.size(); ++node) {
      if (readers[node] > 0 && old_->graph.operation(node) != Operation::leaf) {
        set(node, image_of(node));
      }
    }
    return std::move(*this).finish();
  }

 private:
  const Logic* old_;
  Graph graph_;
  std::vector<Literal> images_;
};

}  // namespace relucc::mapping
