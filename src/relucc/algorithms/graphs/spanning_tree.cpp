// Vertices are taken out one at a time, as in Hertrich and Sering's recursion. Some minimum tree
// has the lightest edge at vertex v, of weight y. Paying for it, and lowering each remaining
// w(i, j) to w(i, v) + w(j, v) - y where that is less, leaves a graph whose tree is the rest.

#include <fmt/format.h>

#include <cmath>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/graphs/graph_ports.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

// Takes out the last vertex, and returns the weight of its lightest edge.
Wire take_out_vertex(CircuitBuilder& builder, PairWires& weight, std::size_t vertex) {
  std::vector<Wire> edges(vertex);
  for (std::size_t other = 0; other < vertex; ++other) {
    edges[other] = weight.at(other, vertex);
  }
  const Wire lightest = builder.gate(GateKind::min, edges);
  builder.set_name(lightest, "lightest");
  for (std::size_t to = 1; to < vertex; ++to) {
    // The difference is never negative. The relu tells its type so, or the types of the weights
    // would double in every round.
    const Wire excess =
        builder.gate(GateKind::relu, {builder.gate(GateKind::sub, {edges[to], lightest})});
    for (std::size_t from = 0; from < to; ++from) {
      const Wire bypass = builder.gate(GateKind::add, {edges[from], excess});
      Wire& edge = weight.at(from, to);
      edge = builder.gate(GateKind::min, {edge, bypass});
      builder.set_name(edge, pair_name("w", {from, to}));
    }
  }
  return lightest;
}

}  // namespace

Circuit spanning_tree(const GraphOptions& options) {
  if (options.directed) {
    throw InputError("a spanning tree needs an undirected graph");
  }
  check_budget(fmt::format("a spanning tree on {} vertices", options.vertices),
               std::pow(static_cast<double>(options.vertices), 3) / 6);
  CircuitBuilder builder;
  PairWires weight = add_weight_ports(builder, options, GraphProblem::tree);
  std::vector<Wire> paid;
  for (std::size_t vertex = options.vertices - 1; vertex > 0; --vertex) {
    report_progress("generating", paid.size(), options.vertices);
    builder.set_scope(fmt::format("vertex{}", vertex));
    paid.push_back(take_out_vertex(builder, weight, vertex));
  }
  builder.set_scope("");
  add_total_port(builder, options, GraphProblem::tree,
                 paid.size() == 1 ? paid[0] : builder.gate(GateKind::add, paid));
  return std::move(builder).finish();
}

}  // namespace relucc
