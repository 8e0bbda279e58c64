#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "relucc/circuit/circuit.hpp"

// Dynamic programs on weighted graphs. Each circuit serves every graph of its size: the inputs are
// the weights of the pairs i < j (or i != j, if directed), row by row, with vertices counted from
// 0. Generators throw InputError for a request that is too large, before they build anything.

namespace relucc {

struct GraphOptions {
  std::size_t vertices = 0;
  double max_weight = 0;
  /// Weights are multiples of 2^-fraction.
  int fraction = 0;
  bool directed = false;
  /// Widen the ports to one more than the greatest answer. That top value means no edge in an
  /// input, and no path, tour or tree in an output. Inputs are then named e_i_j instead of w_i_j.
  bool missing = false;
  friend bool operator==(const GraphOptions&, const GraphOptions&) = default;
};

/// Floyd-Warshall (Corollary 4). The outputs d_i_j are the distances, in the order of the inputs.
[[nodiscard]] Circuit shortest_paths(const GraphOptions& options);
/// Held-Karp. The output `tour` is the length of the shortest round trip through every vertex.
[[nodiscard]] Circuit travelling_salesperson(const GraphOptions& options);
/// The output `tree` is the weight of a minimum spanning tree. For undirected graphs only.
[[nodiscard]] Circuit spanning_tree(const GraphOptions& options);

/// The options behind the ports of one of these circuits, or of its network. Empty for other ports.
[[nodiscard]] std::optional<GraphOptions> graph_options(std::span<const Port> inputs,
                                                        std::span<const Port> outputs);

}  // namespace relucc
