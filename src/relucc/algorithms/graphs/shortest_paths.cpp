#include <fmt/format.h>

#include <cmath>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/graphs/graph_ports.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {

// A missing edge needs no gate: it weighs more than any path, and no distance ever grows.
Circuit shortest_paths(const GraphOptions& options) {
  check_budget(fmt::format("finding all shortest paths on {} vertices", options.vertices),
               std::pow(static_cast<double>(options.vertices), 3) / (options.directed ? 1 : 2));
  CircuitBuilder builder;
  PairWires distance = add_weight_ports(builder, options, GraphProblem::paths);
  const std::vector<VertexPair> pairs = vertex_pairs(options);
  for (std::size_t pivot = 0; pivot < options.vertices; ++pivot) {
    report_progress("generating", pivot, options.vertices);
    builder.set_scope(fmt::format("via{}", pivot));
    for (const VertexPair& pair : pairs) {
      if (pair.from == pivot || pair.to == pivot) {
        continue;
      }
      const Wire detour =
          builder.gate(GateKind::add, {distance.at(pair.from, pivot), distance.at(pivot, pair.to)});
      Wire& best = distance.at(pair.from, pair.to);
      best = builder.gate(GateKind::min, {best, detour});
      builder.set_name(best, pair_name("d", pair));
    }
  }
  for (const VertexPair& pair : pairs) {
    builder.output(pair_name("d", pair), distance.at(pair.from, pair.to));
  }
  return std::move(builder).finish();
}

}  // namespace relucc
