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

/// What the mapper aims for, what the number format allows, and how hard to look.
struct Settings {
  /// Fewest layers first, and only then fewest neurons.
  bool shallow = false;
  /// Whether each root keeps its own least depth, rather than that of the deepest.
  bool hurry_every_root = false;
  /// The cost of a term, where a neuron costs 1.
  float term_cost = 0;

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
