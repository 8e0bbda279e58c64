#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "relucc/core/batch.hpp"
#include "relucc/core/range.hpp"

// Numbers on their way between a batch and lanes.

namespace relucc {

/// Slots of `width` lanes that lie end to end. The first `samples` of each are in use.
template <typename Lane>
struct LaneSlots {
  Lane* lanes;
  std::size_t width;
  std::size_t samples;
};

/// Gives slot c the samples of column c from `first` on, plus `offset`. False, with the slots
/// spoiled, if a value is outside the range of its column or the elements are of a rare type.
template <typename Lane>
[[nodiscard]] bool load_valid_numbers(const Batch& batch, std::size_t first,
                                      std::span<const Range> ranges, int offset,
                                      const LaneSlots<Lane>& slots);

/// Writes the chosen slots, less `offset`, as [samples, chosen].
template <typename Lane>
void store_numbers(const LaneSlots<Lane>& slots, std::span<const std::uint32_t> chosen, int offset,
                   double* rows);

}  // namespace relucc
