#include <algorithm>

#include "cli/generate/generate.hpp"
#include "relucc/algorithms/graphs.hpp"
#include "relucc/algorithms/ports.hpp"
#include "relucc/algorithms/sequences.hpp"

namespace relucc::cli {
namespace {

constexpr double default_max_weight = 10'000;
constexpr std::size_t default_max_value = 1000;

std::optional<std::size_t> optional_count(const Arguments& arguments, std::string_view option) {
  return arguments.has(option) ? std::optional(arguments.count(option)) : std::nullopt;
}

// `command` comes with the option that gives the number of vertices.
Command graph_generator(Command command, Circuit (*build)(const GraphOptions&)) {
  const std::string size = command.options[0].names;
  command.footer =
      "Inputs: the weights of the pairs i < j, row by row. relucc run also takes a TSPLIB file or\n"
      "a list of edges in their place.\n" +
      command.footer;
  command.options.insert(
      command.options.end(),
      {{"--max-weight", "The greatest weight (default 10000)", Takes::one, false, "W"},
       {"--fraction", "Weights are multiples of 2^-F (default 0)", Takes::one, false, "F"},
       {"--missing", "Widen the ports to one more than the greatest answer, which means none",
        Takes::nothing}});
  if (build != spanning_tree) {
    command.options.push_back({"--directed", "A weight for each pair i != j", Takes::nothing});
  }
  return generator(std::move(command), [size, build](const Arguments& arguments) {
    return Generated{build({.vertices = arguments.count(size, 0, 2),
                            .max_weight = arguments.number("--max-weight", default_max_weight),
                            .fraction = small_count(arguments, "--fraction"),
                            .directed = arguments.has("--directed"),
                            .missing = arguments.has("--missing")})};
  });
}

Command knapsack_generator() {
  return generator(
      {"knapsack",
       "The best value of a 0/1 knapsack",
       "Inputs: every weight_i, every value_i, and capacity. Output: best.",
       {{"--items", "How many items", Takes::one, true, "N"},
        {"--capacity", "The greatest capacity", Takes::one, true, "C"},
        {"--max-value", "The greatest value (default 1000)", Takes::one, false, "V"},
        {"--max-weight", "The greatest weight (default C)", Takes::one, false, "W"}}},
      [](const Arguments& arguments) {
        return Generated{knapsack({.items = arguments.count("--items"),
                                   .capacity = arguments.count("--capacity"),
                                   .max_value = arguments.count("--max-value", default_max_value),
                                   .max_weight = optional_count(arguments, "--max-weight")})};
      });
}

Command edit_distance_generator() {
  return generator(
      {"edit-distance",
       "The Levenshtein distance of two strings",
       "Inputs: the symbols a_i, then b_i, as numbers from 0. Output: distance.",
       {{"--length", "Of the first string", Takes::one, true, "N"},
        {"--other-length", "Of the second (default N)", Takes::one, false, "M"},
        {"--alphabet", "How many symbols there are (default 256)", Takes::one, false, "A"},
        {"--missing", "Let the number A mean no symbol, to pad shorter strings", Takes::nothing}}},
      [](const Arguments& arguments) {
        EditDistanceOptions options{.length = arguments.count("--length"),
                                    .other_length = optional_count(arguments, "--other-length"),
                                    .missing = arguments.has("--missing")};
        options.alphabet = arguments.count("--alphabet", options.alphabet);
        return Generated{edit_distance(options)};
      });
}

Command sort_generator() {
  return generator(
      {"sort",
       "A sorting network",
       "Inputs: x_i. Outputs: y_i, ascending.",
       {{"--count", "How many values", Takes::one, true, "N"},
        {"--max-value", "They are whole numbers up to V (default 1000)", Takes::one, false, "V"},
        {"--type", "Or they are of this type, as 'num<-5,5,2>' or 'bits<8>'", Takes::one, false,
         "TYPE"}}},
      [](const Arguments& arguments) {
        if (arguments.has("--type") && arguments.has("--max-value")) {
          throw InputError("give --type or --max-value, not both");
        }
        const Type type = arguments.has("--type")
                              ? parse_type(arguments.text("--type"))
                              : count_type(arguments.count("--max-value", default_max_value));
        return Generated{sorting(arguments.count("--count"), type)};
      });
}

}  // namespace

std::vector<Command> dynamic_program_generators() {
  const Option vertices{"--vertices", "How many vertices", Takes::one, true, "K"};
  return {
      graph_generator({"apsp",
                       "All shortest paths, by Floyd-Warshall (Corollary 4)",
                       "Outputs: the distances d_i_j, in the same order.",
                       {vertices}},
                      shortest_paths),
      graph_generator({"tsp",
                       "The shortest tour, by Held-Karp",
                       "Output: tour, its length.",
                       {{"--cities", "How many cities", Takes::one, true, "K"}}},
                      travelling_salesperson),
      graph_generator({"mst", "The weight of a minimum spanning tree", "Output: tree.", {vertices}},
                      spanning_tree),
      knapsack_generator(),
      edit_distance_generator(),
      sort_generator()};
}

}  // namespace relucc::cli
