#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/algorithms/graphs.hpp"
#include "relucc/circuit/builder.hpp"

namespace relucc {

enum class GraphProblem : std::uint8_t { paths, tour, tree };

struct VertexPair {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// The pairs that have ports, in the ports' order.
[[nodiscard]] std::vector<VertexPair> vertex_pairs(const GraphOptions& options);
/// "d_0_1".
[[nodiscard]] std::string pair_name(std::string_view prefix, const VertexPair& pair);

/// A wire for each ordered pair of vertices. In an undirected graph (i, j) and (j, i) are one.
class PairWires {
 public:
  explicit PairWires(const GraphOptions& options)
      : vertices_(options.vertices), directed_(options.directed), wires_(vertices_ * vertices_) {}

  [[nodiscard]] Wire& at(std::size_t from, std::size_t to) {
    return wires_[directed_ || from < to ? from * vertices_ + to : to * vertices_ + from];
  }

 private:
  std::size_t vertices_;
  bool directed_;
  std::vector<Wire> wires_;
};

/// Checks the options, and adds an input port for each pair.
[[nodiscard]] PairWires add_weight_ports(CircuitBuilder& builder, const GraphOptions& options,
                                         GraphProblem problem);
/// Adds the output of a tour or a tree. A total that took a missing edge becomes the top value.
void add_total_port(CircuitBuilder& builder, const GraphOptions& options, GraphProblem problem,
                    Wire total);

}  // namespace relucc
