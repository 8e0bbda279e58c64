#pragma once

#include <cstddef>

#include "relucc/algorithms/functions.hpp"
#include "relucc/driver/compile.hpp"

namespace relucc {

/// Lemma 1's split of the error. Each is the greatest found, over the points and the outputs.
struct ApproximationError {
  /// Between the function at a point, and the network at the rounded point.
  double total = 0;
  /// Between the function at a point, and its rounded value at the rounded point.
  double discretisation = 0;
  /// Between that rounded value and the network. Corollary 5 says that it is 0.
  double computation = 0;
  std::size_t points = 0;
};

/// Runs a network from `tabulate` on `points` seeded points of [0,1]^d, most of them off the grid.
[[nodiscard]] ApproximationError measure_error(const Network& network, const RealFunction& function,
                                               std::size_t points = 10'000);

struct Approximation {
  Circuit circuit;
  Network network;
  ApproximationError error;
};

/// Tabulates, compiles and measures.
[[nodiscard]] Approximation approximate(const RealFunction& function, std::size_t dimensions,
                                        int precision, const CompileOptions& options = {});

}  // namespace relucc
