#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/core/type.hpp"
#include "relucc/network/affine.hpp"

namespace relucc {

/// A network's rows with the counts that give them meaning.
struct Weights {
  Rows rows;
  std::size_t inputs = 0;
  std::size_t neurons = 0;
};

/// Whether every weight and bias is a whole number, and none of those or of the claims passes 2^31.
[[nodiscard]] bool has_small_whole_numbers(const Weights& weights, std::span<const Range> claims);

/// The rows that some output depends on, each after all that it reads, in an order that keeps few
/// values alive at once and puts rows of equal length side by side.
[[nodiscard]] std::vector<std::uint32_t> schedule_rows(const Weights& weights);

/// How many entries of the scheduled rows read each value.
[[nodiscard]] std::vector<std::uint32_t> count_readers(const Weights& weights,
                                                       const std::vector<std::uint32_t>& order);

}  // namespace relucc
