#pragma once

#include <optional>
#include <vector>

#include "relucc/mapping/tables/function.hpp"

namespace relucc::mapping {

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

}  // namespace relucc::mapping
