#include "relucc/algorithms/graphs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/instances.hpp"

namespace relucc::testing {
namespace {

using Matrix = std::vector<Columns>;

template <typename Visit>
void for_each_pair(const GraphOptions& options, const Visit& visit) {
  for (std::size_t i = 0; i < options.vertices; ++i) {
    for (std::size_t j = 0; j < options.vertices; ++j) {
      if (i < j || (options.directed && i != j)) {
        visit(i, j);
      }
    }
  }
}

// With infinity for the top value.
Matrix weight_matrix(const GraphOptions& options, const Columns& inputs, double top) {
  Matrix weight(options.vertices, Columns(options.vertices));
  auto next = inputs.begin();
  for_each_pair(options, [&](std::size_t i, std::size_t j) {
    weight[i][j] = *next == top ? HUGE_VAL : *next;
    weight[j][i] = options.directed ? weight[j][i] : weight[i][j];
    ++next;
  });
  return weight;
}

double top_value(const GraphOptions& options, std::size_t edges) {
  return options.missing ? static_cast<double>(edges) * options.max_weight + 1 : HUGE_VAL;
}

// Dijkstra's labels from `source`, or with `as_tree` Prim's.
Columns greedy_labels(const Matrix& weight, std::size_t source, bool as_tree) {
  Columns label(weight.size(), HUGE_VAL);
  label[source] = 0;
  std::vector<std::size_t> open(weight.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    const std::size_t from = std::ranges::min(open, {}, [&](std::size_t v) { return label[v]; });
    std::erase(open, from);
    for (const std::size_t to : open) {
      label[to] = std::min(label[to], (as_tree ? 0 : label[from]) + weight[from][to]);
    }
  }
  return label;
}

std::vector<GraphOptions> graph_cases(std::size_t most) {
  std::vector<GraphOptions> cases;
  for (std::size_t k = 2; k <= most; ++k) {
    cases.push_back({.vertices = k, .max_weight = 20});
    cases.push_back({.vertices = k, .max_weight = 2.75, .fraction = 2, .directed = k % 2 == 0});
    cases.push_back({.vertices = k, .max_weight = 9, .directed = k % 2 == 1, .missing = true});
  }
  return cases;
}

TEST(ShortestPaths, AgreesWithDijkstra) {
  for (const GraphOptions& options : graph_cases(8)) {
    const double top = top_value(options, options.vertices - 1);
    EXPECT_TRUE(solves(shortest_paths(options), [&](const Columns& inputs) {
      const Matrix weight = weight_matrix(options, inputs, top);
      Columns distances;
      for_each_pair(options, [&](std::size_t i, std::size_t j) {
        distances.push_back(std::min(greedy_labels(weight, i, false)[j], top));
      });
      return distances;
    }));
  }
}

TEST(ShortestPaths, MeetsItsSizeBounds) {
  for (const std::size_t k : {2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 33}) {
    const Counts counts = count(compile(shortest_paths({.vertices = k, .max_weight = 100})));
    EXPECT_LE(counts.neurons, k * k * k / 2) << k;
    EXPECT_LE(counts.depth, k) << k;
    EXPECT_LE(counts.nonzeros, 6 * k * k * k) << k;
  }
}

TEST(TravellingSalesperson, AgreesWithEveryPermutation) {
  for (const GraphOptions& options : graph_cases(7)) {
    const double top = top_value(options, options.vertices);
    EXPECT_TRUE(solves(travelling_salesperson(options), [&](const Columns& inputs) {
      const Matrix weight = weight_matrix(options, inputs, top);
      std::vector<std::size_t> order(options.vertices);
      std::iota(order.begin(), order.end(), 0);
      double best = top;
      do {
        double length = 0;
        for (std::size_t k = 0; k < order.size(); ++k) {
          length += weight[order[k]][order[(k + 1) % order.size()]];
        }
        best = std::min(best, length);
      } while (std::next_permutation(order.begin() + 1, order.end()));
      return Columns{best};
    }));
  }
}

TEST(SpanningTree, AgreesWithPrim) {
  for (GraphOptions options : graph_cases(10)) {
    options.directed = false;
    const double top = top_value(options, options.vertices - 1);
    EXPECT_TRUE(solves(spanning_tree(options), [&](const Columns& inputs) {
      const Columns edges = greedy_labels(weight_matrix(options, inputs, top), 0, true);
      return Columns{std::min(std::reduce(edges.begin(), edges.end()), top)};
    }));
  }
}

TEST(SpanningTree, KeepsItsTypesNarrow) {
  EXPECT_EQ(spanning_tree({.vertices = 70, .max_weight = 10}).outputs()[0].type, Type::num(0, 690));
}

TEST(GraphOptions, AreReadBackFromThePorts) {
  for (const GraphOptions& options : graph_cases(5)) {
    for (const Circuit& circuit : {shortest_paths(options), travelling_salesperson(options)}) {
      EXPECT_EQ(graph_options(circuit.inputs(), circuit.outputs()), options);
    }
  }
  const Circuit other = random_typed(1);
  EXPECT_EQ(graph_options(other.inputs(), other.outputs()), std::nullopt);
}

TEST(GraphOptions, AreChecked) {
  const auto refusal = [](auto* generator, const GraphOptions& options) {
    return error_of([&] { (void)generator(options); });
  };
  EXPECT_THAT(refusal(travelling_salesperson, {40, 100}), HasSubstr("about 1.0e+14 neurons"));
  EXPECT_THAT(refusal(travelling_salesperson, {SIZE_MAX, 1}), HasSubstr("too large"));
  EXPECT_THAT(refusal(shortest_paths, {1000, 1}), HasSubstr("about 500 million neurons"));
  EXPECT_THAT(refusal(shortest_paths, {1, 1}), HasSubstr("at least 2 vertices"));
  EXPECT_THAT(refusal(shortest_paths, {3, 1.5}), HasSubstr("--fraction"));
  EXPECT_THAT(refusal(shortest_paths, {3, 1e18}), HasSubstr("53 bits"));
  EXPECT_THAT(refusal(spanning_tree, {3, 1, 0, true}), HasSubstr("undirected"));
}

}  // namespace
}  // namespace relucc::testing
