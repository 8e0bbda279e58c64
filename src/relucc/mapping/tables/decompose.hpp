#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "relucc/mapping/logic.hpp"
#include "relucc/mapping/tables/function.hpp"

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

}  // namespace relucc::mapping
