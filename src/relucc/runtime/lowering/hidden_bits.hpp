#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/runtime/lowering/cases.hpp"
#include "relucc/runtime/lowering/identities.hpp"
#include "relucc/runtime/lowering/recipes.hpp"

namespace relucc::planes {

/// Finds addends whose total takes just two values, as a + b - 2 (a and b) does, and so is a bit
/// that has no neuron of its own.
class HiddenBits {
 public:
  HiddenBits(Graph& graph, const Numbers& numbers, Identities& identities)
      : graph_(graph), numbers_(numbers), identities_(identities) {}

  /// An equal sum that has such bits in place of their addends.
  [[nodiscard]] Sum expose(const Sum& sum);

 private:
  void visit_near(Node node, const auto& visit) const;
  /// The addend, and then those that it has most in common with.
  [[nodiscard]] std::vector<Addend> group_around(std::size_t place);
  /// The fewest addends of the group, the first among them, that take two values together.
  [[nodiscard]] std::optional<Rewrite> find_subset(std::vector<Addend> group);
  /// The addend and another of its weight that is never 1 with it, or the like for negations.
  [[nodiscard]] std::optional<Rewrite> find_exclusive(std::size_t place);
  [[nodiscard]] bool take_patterns(Cases& cases);
  void replace(const Rewrite& rewrite, std::size_t place);
  [[nodiscard]] Addend* find(Node node);

  Graph& graph_;
  const Numbers& numbers_;
  Identities& identities_;
  Window window_;
  Cases last_cases_;
  Sum sum_;  // a long one is sorted by weight; an addend that is gone has weight 0
  std::vector<std::uint32_t> places_;  // in sum_, by node; stale unless sum_ agrees
  std::vector<std::uint64_t> marks_;   // by node
  std::uint64_t mark_ = 0;
};

}  // namespace relucc::planes
