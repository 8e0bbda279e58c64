#pragma once

#include <vector>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// What `relucc stats` reports.
struct Stats {
  Counts counts;
  std::vector<NumberFormat> exact_in;
  /// The most binary places of any port, and at least 1.
  int q = 1;
  /// Whether every weight and bias lies in R_(q+1), as the paper claims of its networks.
  bool weights_in_r_q_plus_1 = false;
};

[[nodiscard]] Stats gather_stats(const Network& network);

}  // namespace relucc
