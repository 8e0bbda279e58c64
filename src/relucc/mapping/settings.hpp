#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "relucc/gadgets/lower.hpp"

namespace relucc::mapping {

inline double knob(const char* name, double value) {  // TUNING
  const char* text = std::getenv(name);
  return text != nullptr ? std::atof(text) : value;
}

/// The cost of a weight, where a neuron costs 1.
inline const float term_cost = knob("TC", 0.02);

/// What the mapper aims for, what the number format allows, and how hard to look.
struct Settings {
  /// Fewest layers first, and only then fewest neurons.
  bool shallow = false;
  /// How many times as late as they could be ready the roots are then due.
  double stretch = 1;
  /// Whether each root keeps its own least depth, rather than that of the deepest.
  bool hurry_every_root = false;

  /// The most values that any form may span, and stay exact.
  std::int64_t capacity = 0;
  /// The same for a chain of bits, which must leave room for pins that are long sums.
  std::int64_t heaviest_chain = 0;
  std::size_t widest_chain = 0;

  /// How many times at most a cover is turned into gates and mapped again.
  unsigned remappings = 0;
  unsigned cut_leaves = 0;
  std::size_t cuts_kept = 0;
  std::size_t window_leaves = 0;
  std::size_t window_signals = 0;
};

/// For a graph of `nodes` gates. Small graphs get more effort for each gate.
[[nodiscard]] Settings settings_for(const LowerOptions& options, std::size_t nodes);

}  // namespace relucc::mapping
