#pragma once

#include <cstddef>
#include <vector>

#include "relucc/verify/imported/extents.hpp"

namespace relucc::imported {

/// Bounds how far a model's own arithmetic strays from the exact values, in any order of summation.
class RoundingErrors {
 public:
  /// The model must outlive this.
  explicit RoundingErrors(const Model& model);

  /// Takes the extents of every row on some set of inputs. Until then, nothing survives.
  void bound(const Extents& extents);
  /// Whether rounding leaves a demand met on those inputs, if its left side is at least `margin`.
  [[nodiscard]] bool survives(const Demand& demand, double margin) const;
  /// Whether every output is computed exactly there.
  [[nodiscard]] bool are_none() const;

 private:
  /// Infinite if a value may overflow.
  [[nodiscard]] double error_of_sum(const Extents& extents, std::size_t row) const;

  const Model& model_;
  /// For each row, whether the format holds its weights and its bias.
  std::vector<bool> fits_;
  bool weights_overflow_ = false;
  bool is_bounded_ = false;
  std::vector<double> errors_;  // for each value
};

}  // namespace relucc::imported
