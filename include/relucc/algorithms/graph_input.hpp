#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relucc/network/network.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc {

struct GraphInput {
  /// One sample for the network.
  std::vector<double> columns;
  /// What the file calls each vertex, by the network's number for it.
  std::vector<std::string> vertices;
};

/// Reads a TSPLIB file or a weighted edge list as the input of a network from
/// algorithms/graphs.hpp. Throws InputError if the network is not one of those, or the graph does
/// not fit it. Rounded weights saturate at the greatest weight, so an edge stays an edge.
[[nodiscard]] GraphInput parse_graph_input(const Network& network, std::string_view text,
                                           std::string_view file = "<text>",
                                           InputHandling handling = InputHandling::checked);

}  // namespace relucc
