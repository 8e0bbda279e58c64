#include "relucc/algorithms/graph_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/algorithms/graphs/graph.hpp"
#include "relucc/algorithms/graphs/graph_ports.hpp"
#include "relucc/algorithms/grid.hpp"
#include "relucc/io/lines.hpp"

namespace relucc {
namespace {

std::string edge_label(const GraphFile& graph, std::size_t from, std::size_t to) {
  return fmt::format("edge from {} to {}", in_quotes(graph.vertices[from]),
                     in_quotes(graph.vertices[to]));
}

// The heaviest edge is looked at first, so that one message gives the --max-weight that will do.
void check_edge_weights(const GraphFile& graph, const GraphOptions& options,
                        std::string_view file) {
  const auto refuse = [&](const GraphFile::Edge& edge, const std::string& cause) {
    throw InputError({file, edge.line},
                     fmt::format("the {} weighs {}, but {}", edge_label(graph, edge.from, edge.to),
                                 edge.weight, cause));
  };
  const auto heaviest = std::ranges::max_element(graph.edges, {}, &GraphFile::Edge::weight);
  if (heaviest != graph.edges.end() && heaviest->weight > options.max_weight) {
    refuse(*heaviest, fmt::format("the network was generated with --max-weight {}",
                                  to_decimal(options.max_weight)));
  }
  for (const GraphFile::Edge& edge : graph.edges) {
    if (edge.weight < 0) {
      refuse(edge, "no weight may be negative");
    }
    if (grid_exponent(edge.weight) < -options.fraction) {
      refuse(edge, fmt::format("the network takes multiples of {}; scale the weights, or generate "
                               "it with more binary places (--fraction)",
                               to_decimal(power_of_two(-options.fraction))));
    }
  }
}

// The edge of each pair, at from * vertices + to, or null. Undirected, from < to.
std::vector<const GraphFile::Edge*> edges_by_pair(const GraphFile& graph,
                                                  const GraphOptions& options,
                                                  std::string_view file) {
  std::vector<const GraphFile::Edge*> edges(options.vertices * options.vertices);
  for (const GraphFile::Edge& edge : graph.edges) {
    const bool is_in_order = options.directed || edge.from < edge.to;
    const GraphFile::Edge*& known = edges[is_in_order ? edge.from * options.vertices + edge.to
                                                      : edge.to * options.vertices + edge.from];
    if (known != nullptr && known->weight != edge.weight) {
      throw InputError(
          {file, edge.line},
          fmt::format(
              "the {} weighs {} here and {} on line {}{}", edge_label(graph, edge.from, edge.to),
              edge.weight, known->weight, known->line,
              known->from == edge.from ? "" : "; for a directed graph, generate with --directed"));
    }
    known = &edge;
  }
  return edges;
}

}  // namespace

GraphInput parse_graph_input(const Network& network, std::string_view text, std::string_view file,
                             InputHandling handling) {
  const std::optional<GraphOptions> options = graph_options(network.inputs, network.outputs);
  if (!options) {
    throw InputError({file}, "only the networks of generate apsp, tsp and mst take a graph");
  }
  std::string storage;
  text = decode_text(text, file, storage);
  std::optional<double> heaviest;
  if (options->fraction != 0 || handling != InputHandling::checked) {
    heaviest = options->max_weight;
  }
  GraphFile graph = looks_like_tsplib(text)
                        ? read_tsplib(text, file, options->vertices)
                        : read_edge_list(text, file, options->vertices, heaviest);
  // A loop lies on no shortest path, tour or tree.
  std::erase_if(graph.edges, [](const GraphFile::Edge& edge) {
    return edge.from == edge.to && edge.weight >= 0;
  });
  if (handling == InputHandling::round) {
    for (GraphFile::Edge& edge : graph.edges) {
      edge.weight =
          round_to_grid(std::clamp(edge.weight, 0.0, options->max_weight), options->fraction);
    }
  } else if (handling == InputHandling::checked) {
    check_edge_weights(graph, *options, file);
  }
  const std::vector<const GraphFile::Edge*> edges = edges_by_pair(graph, *options, file);

  GraphInput input;
  for (const VertexPair& pair : vertex_pairs(*options)) {
    const GraphFile::Edge* edge = edges[pair.from * options->vertices + pair.to];
    if (edge == nullptr && !options->missing) {
      throw InputError({file}, fmt::format("there is no {}; for a graph that lacks edges, generate "
                                           "the network with --missing",
                                           edge_label(graph, pair.from, pair.to)));
    }
    input.columns.push_back(edge == nullptr ? network.inputs[0].type.range().high : edge->weight);
  }
  input.vertices = std::move(graph.vertices);
  return input;
}

}  // namespace relucc
