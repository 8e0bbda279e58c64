#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "relucc/mapping/graph.hpp"
#include "relucc/mapping/truth.hpp"

namespace relucc::mapping {

/// A function of any number of inputs: the first six vary within a word, as in Truth.
using LongTruth = std::vector<Truth>;

/// Writes functions of the same inputs as gates. It takes off inputs that join by AND, OR or XOR,
/// splits on one where there is none, and builds each function that it meets only once.
class Decomposer {
 public:
  /// Gives up after `most_splits`.
  Decomposer(Graph& graph, std::span<const Literal> inputs, std::size_t most_splits)
      : graph_(&graph), inputs_(inputs), splits_left_(most_splits) {}

  [[nodiscard]] std::optional<Literal> build(LongTruth truth);

 private:
  std::optional<Literal> split(const LongTruth& truth);

  Graph* graph_;
  std::span<const Literal> inputs_;
  std::size_t splits_left_;
  std::map<LongTruth, Literal> built_;
};

[[nodiscard]] LongTruth cofactor(LongTruth truth, unsigned input, bool value);
[[nodiscard]] bool depends_on(const LongTruth& truth, unsigned input);

}  // namespace relucc::mapping
