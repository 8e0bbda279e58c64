#include "relucc/algorithms/graphs/graph_ports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace relucc {
namespace {

constexpr std::string_view plain_prefix = "w";
constexpr std::string_view missing_prefix = "e";

std::string_view total_name(GraphProblem problem) {
  return problem == GraphProblem::tour ? "tour" : "tree";
}

double most_edges(const GraphOptions& options, GraphProblem problem) {
  return static_cast<double>(options.vertices - (problem == GraphProblem::tour ? 0 : 1));
}

Type weight_type(const GraphOptions& options, GraphProblem problem) {
  const double top =
      options.missing ? most_edges(options, problem) * options.max_weight + 1 : options.max_weight;
  return Type::num(0, top, options.fraction);
}

void check_graph_options(const GraphOptions& options, GraphProblem problem) {
  if (options.vertices < 2) {
    throw InputError(fmt::format("a graph needs at least 2 vertices, not {}", options.vertices));
  }
  if (options.fraction < 0 || options.fraction > 52) {
    throw InputError(
        fmt::format("weights can have 0 to 52 binary places, not {}", options.fraction));
  }
  if (!std::isfinite(options.max_weight) || options.max_weight <= 0) {
    throw InputError(
        fmt::format("the greatest weight must be positive, not {}", options.max_weight));
  }
  if (grid_exponent(options.max_weight) < -options.fraction) {
    throw InputError(
        fmt::format("the greatest weight must be a multiple of {}, not {}; for finer weights, give "
                    "them more binary places (--fraction)",
                    power_of_two(-options.fraction), options.max_weight));
  }
  const double edges = most_edges(options, problem);
  const double greatest_sum = options.max_weight * (options.missing ? edges : 1) *
                              (problem == GraphProblem::paths ? 2 : edges);
  if (std::ldexp(greatest_sum, options.fraction) > power_of_two(52)) {
    throw InputError(fmt::format("sums of weights up to {} need more than the 53 bits of float64",
                                 options.max_weight));
  }
}

}  // namespace

std::vector<VertexPair> vertex_pairs(const GraphOptions& options) {
  std::vector<VertexPair> pairs;
  for (std::size_t from = 0; from < options.vertices; ++from) {
    for (std::size_t to = options.directed ? 0 : from; to < options.vertices; ++to) {
      if (from != to) {
        pairs.push_back({from, to});
      }
    }
  }
  return pairs;
}

std::string pair_name(std::string_view prefix, const VertexPair& pair) {
  return fmt::format("{}_{}_{}", prefix, pair.from, pair.to);
}

PairWires add_weight_ports(CircuitBuilder& builder, const GraphOptions& options,
                           GraphProblem problem) {
  check_graph_options(options, problem);
  const Type type = weight_type(options, problem);
  PairWires weights(options);
  for (const VertexPair& pair : vertex_pairs(options)) {
    weights.at(pair.from, pair.to) =
        builder.input(pair_name(options.missing ? missing_prefix : plain_prefix, pair), type);
  }
  return weights;
}

void add_total_port(CircuitBuilder& builder, const GraphOptions& options, GraphProblem problem,
                    Wire total) {
  if (options.missing) {
    total = builder.gate(GateKind::convert, {total}, {}, weight_type(options, problem));
  }
  builder.output(total_name(problem), total);
}

std::optional<GraphOptions> graph_options(std::span<const Port> inputs,
                                          std::span<const Port> outputs) {
  if (inputs.empty() || outputs.empty() || inputs[0].type.kind() != TypeKind::num) {
    return std::nullopt;
  }
  const Type& type = inputs[0].type;
  GraphOptions options{.max_weight = type.range().high,
                       .fraction = type.fraction(),
                       .missing = inputs[0].name.starts_with(missing_prefix)};
  const std::string_view prefix = options.missing ? missing_prefix : plain_prefix;
  const std::string first_row = fmt::format("{}_0_", prefix);
  options.vertices =
      1 + static_cast<std::size_t>(std::ranges::count_if(
              inputs, [&](const Port& port) { return port.name.starts_with(first_row); }));
  const std::size_t ordered_pairs = options.vertices * (options.vertices - 1);
  options.directed = inputs.size() == ordered_pairs;
  if (!options.directed && inputs.size() != ordered_pairs / 2) {
    return std::nullopt;
  }
  const auto is_port_of = [&](const Port& port, const VertexPair& pair) {
    return port.type == type && port.name == pair_name(prefix, pair);
  };
  if (!std::ranges::equal(inputs, vertex_pairs(options), is_port_of)) {
    return std::nullopt;
  }
  if (options.missing) {
    const bool is_tour = outputs[0].name == total_name(GraphProblem::tour);
    options.max_weight = (options.max_weight - 1) /
                         most_edges(options, is_tour ? GraphProblem::tour : GraphProblem::paths);
  }
  return options;
}

}  // namespace relucc
