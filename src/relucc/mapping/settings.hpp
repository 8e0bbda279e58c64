#pragma once

#include <cstddef>
#include <cstdint>

#include "relucc/gadgets/lower.hpp"

namespace relucc::mapping {

/// The cost of a weight, where a neuron costs 1.
inline constexpr float term_cost = 0.02F;

/// What the mapper aims for, what the number format allows, and how hard to look.
struct Settings {
  /// Fewest layers first, and only then fewest neurons.
  bool shallow = false;
  /// Whether each root keeps its own least depth, rather than that of the deepest.
  bool hurry_every_root = false;
  /// The most values that the form of a threshold may span.
  std::int64_t capacity = 0;
  /// In neurons. Larger tables save few layers, and copies of them soon make up most of a network.
  unsigned largest_table = 0;
  /// Whether weights count for more than they usually do, even at the price of layers.
  bool sparse = false;

  /// How many times at most a cover is turned into gates and mapped again.
  unsigned remappings = 0;
  unsigned cut_leaves = 0;
  std::size_t window_leaves = 0;
  std::size_t window_signals = 0;

  [[nodiscard]] float weight_cost() const { return sparse ? 5 * term_cost : term_cost; }
};

/// For a graph of `nodes` gates. Small graphs get more effort for each gate.
[[nodiscard]] Settings settings_for(const LowerOptions& options, std::size_t nodes, bool sparse);

}  // namespace relucc::mapping
