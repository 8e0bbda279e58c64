#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/circuit.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/mapping/logic.hpp"
#include "relucc/mapping/tables/function.hpp"
#include "relucc/network/network.hpp"

namespace relucc::mapping {

/// Which to split on, of the inputs that leave equally much to do. A fixed order lets the branches
/// share more, but only influence finds the top bit of a comparison wherever it stands.
enum class SplitOrder : std::uint8_t { last_input, most_influence };

/// Writes functions of the same inputs as gates. It takes off inputs that join by AND, OR or XOR,
/// splits on one where there is none, and builds each function that it meets only once.
class Decomposer {
 public:
  /// Gives up after `most_splits`.
  Decomposer(Graph& graph, std::span<const Literal> inputs, SplitOrder order,
             std::size_t most_splits)
      : graph_(&graph), inputs_(inputs), order_(order), splits_left_(most_splits) {}

  [[nodiscard]] std::optional<Literal> build(const Function& function);

 private:
  [[nodiscard]] unsigned choose_input(const Function& function) const;

  Graph* graph_;
  std::span<const Literal> inputs_;
  SplitOrder order_;
  std::size_t splits_left_;
  std::map<Function, Literal> built_;
};

/// A function of one weighted sum of its inputs. It takes one layer, and a neuron for each corner
/// of the line through its values.
struct Ridge {
  /// Whole numbers, one for each input.
  std::vector<int> weights;
  /// For each sum from the least to the greatest.
  std::vector<bool> values;
};

/// Finds the functions that are symmetric once some inputs are negated, and, within a bounded
/// search, those that are thresholds. The function must not be constant.
[[nodiscard]] std::optional<Ridge> find_ridge(const Function& function, unsigned inputs);

/// The truth table of a netlist, as the parameters of a table gate from all its inputs to all its
/// outputs. Empty if it has other gates than logic and wiring, or more than 16 bits of input.
[[nodiscard]] std::optional<std::vector<double>> tabulate_netlist(const Circuit& circuit);

/// Finds the gates that best give a table from bits to bits: the table itself, sums that decide
/// some of its columns, or logic. Each is mapped on its own, to see what it takes.
class TablePlanner {
 public:
  explicit TablePlanner(const LowerOptions& options) : options_(options) {}

  /// A circuit from single bits to single bits for a table of `width` columns, or null where the
  /// table is best as it is. It lives as long as the planner.
  [[nodiscard]] const Circuit* plan(std::span<const double> values, std::size_t width);

 private:
  LowerOptions options_;
  std::map<std::pair<std::size_t, std::vector<bool>>, std::optional<Circuit>> plans_;
  /// The values of tables that may still be tried, so that a circuit of many is mapped in time.
  std::size_t budget_ = std::size_t{1} << 22;
};

/// Adds a plan's gates on the bits of some words, and gives the word of its outputs.
Wire apply_plan(CircuitBuilder& builder, const Circuit& plan, std::span<const Wire> words);

}  // namespace relucc::mapping
