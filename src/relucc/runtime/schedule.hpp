#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/network/affine.hpp"

namespace relucc {

/// A network's rows with the counts that give them meaning.
struct Weights {
  Rows rows;
  std::size_t inputs = 0;
  std::size_t neurons = 0;
};

/// The rows that some output depends on, each after all that it reads, in an order that keeps few
/// values alive at once and puts rows of equal length side by side.
[[nodiscard]] std::vector<std::uint32_t> schedule_rows(const Weights& weights);

/// How many entries of the scheduled rows read each value.
[[nodiscard]] std::vector<std::uint32_t> count_readers(const Weights& weights,
                                                       const std::vector<std::uint32_t>& order);

}  // namespace relucc
