#pragma once

#include <cstddef>
#include <optional>

#include "relucc/circuit/circuit.hpp"

// Dynamic programs on sequences. Each circuit serves every instance of its size.

namespace relucc {

struct KnapsackOptions {
  std::size_t items = 0;
  /// The greatest capacity.
  std::size_t capacity = 0;
  std::size_t max_value = 0;
  /// Left out: the greatest capacity.
  std::optional<std::size_t> max_weight;
};

/// The 0/1 knapsack. The inputs are every weight_i, then every value_i, then `capacity`. The output
/// `best` is the greatest total value of items whose weights fit.
[[nodiscard]] Circuit knapsack(const KnapsackOptions& options);

struct EditDistanceOptions {
  std::size_t length = 0;
  /// Of the second string. Left out: that of the first.
  std::optional<std::size_t> other_length;
  /// Symbols are the numbers below this.
  std::size_t alphabet = 256;
  /// Let the number `alphabet` itself mean no symbol, so that shorter strings can be padded.
  bool missing = false;
};

/// Levenshtein's `distance` between the strings a_0, a_1, ... and b_0, b_1, ...
[[nodiscard]] Circuit edit_distance(const EditDistanceOptions& options);

/// Batcher's sorting network: the outputs y_i are the inputs x_i, of any one type, ascending.
[[nodiscard]] Circuit sorting(std::size_t count, const Type& type);

}  // namespace relucc
