#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/mapping/cover/cell.hpp"
#include "relucc/mapping/resubstitute/window.hpp"

namespace relucc::mapping {

/// A signal that a new cell might read.
struct Signal {
  Node node = 0;
  Samples samples;
};

/// Finds a target in the span of some signals, using the earliest that will do.
class SpanSearch {
 public:
  static constexpr std::size_t most_signals = 255;

  /// Modulo 2. Gives a parity cell, or a sum with no pins for a constant.
  bool find_parity(Samples target, std::span<const Signal> signals, Cell& cell);
  /// Over the integers, with small weights. Takes time cubic in the signals.
  bool find_sum(Samples target, std::span<const Signal> signals, Cell& cell);

 private:
  void reduce(std::span<std::uint64_t> row) const;
  [[nodiscard]] bool round_and_check(std::size_t target_ones, Cell& cell);

  // Gaussian elimination modulo 2: each row has its samples, then the signals that it adds up.
  std::size_t row_words_ = 0;
  std::vector<std::uint64_t> rows_;
  std::vector<std::size_t> pivots_;
  std::vector<std::uint64_t> rest_;

  // Least squares. The first of the basis is the constant.
  std::vector<Signal> basis_;
  std::vector<std::vector<double>> products_;  // lower triangle
  std::vector<std::vector<double>> factor_;    // its Cholesky factor
  std::vector<double> target_products_;
  std::vector<double> solution_;
};

}  // namespace relucc::mapping
