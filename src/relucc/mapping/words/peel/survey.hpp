#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "relucc/mapping/words/lookalikes.hpp"
#include "relucc/mapping/words/peel/windows.hpp"

namespace relucc::mapping::words {

/// Guesses which gates are the digits of a sum, and builds those that synthesis has left out.
class Survey {
 public:
  /// The logic must outlive it.
  explicit Survey(Logic& logic);

  [[nodiscard]] const Graph& graph() const { return *graph_; }
  /// The most gates on a path to it.
  [[nodiscard]] std::uint32_t level(Node node) const { return levels_[node]; }
  [[nodiscard]] bool is_root(Node node) const { return is_root_[node]; }
  /// As the bits of a product's operands are.
  [[nodiscard]] bool is_shared(Node node) const;
  /// Whether it does not just go on into another adder.
  [[nodiscard]] bool is_end(Node node) const;
  /// The ends that lie at or just ahead of these gates, and not past a choice or a mask. Those with
  /// the most paths behind them come first, so a word's top digit usually comes before its others.
  [[nodiscard]] std::vector<Node> ends_after(std::span<const Node> starts) const;

  /// The gates that look like sums, and that read some of the first `reach` nodes of the carry
  /// logic behind these, the nearest first. The search stops at nodes that are `passed`.
  [[nodiscard]] std::vector<Node> sums_near(std::vector<Node> near, std::size_t reach,
                                            const std::map<Node, Cut>& passed);

  /// If a sum is the parity of some leaves and of the AND of two others, that AND is a carry that
  /// has lost its gate. Gives the window that has the carry for a leaf in their place.
  [[nodiscard]] std::optional<Window> with_carry_restored(const Window& window, Node sum,
                                                          unsigned first, unsigned second);
  /// A window whose one gate is the sum that goes with a carry, which may be looked ahead.
  [[nodiscard]] std::optional<Window> with_sum_restored(Node carry);
  [[nodiscard]] Literal make_parity(std::vector<Literal> parts);

  Windows windows;
  Lookalikes finder;

 private:
  void see_new_gates();
  [[nodiscard]] bool may_be_sum(Node node);
  [[nodiscard]] std::vector<Node> carry_logic(std::vector<Node> near, std::size_t reach,
                                              bool passes_majorities) const;
  [[nodiscard]] std::optional<Inputs> last_pair(Node carry, std::span<const Node> cone) const;

  Graph* graph_;
  std::vector<std::uint32_t> levels_;
  std::vector<bool> is_root_;
  std::map<Node, bool> may_be_sum_;
};

}  // namespace relucc::mapping::words
