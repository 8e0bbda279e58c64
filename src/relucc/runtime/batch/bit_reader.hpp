#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/core/batch.hpp"

// The quick ways out of a batch of bits. Where one fails, InputRules reads each value in turn.

namespace relucc {

/// Some samples of one column, a byte each. False unless they are adjacent and all 0 or 1.
[[nodiscard]] bool read_bit_column(const Batch& batch, std::size_t column, std::size_t first,
                                   std::size_t samples, std::uint8_t* bits);

/// Some rows as bytes end to end: in place if they lie so, and then unchecked, or else in
/// `storage`. Null if a row's elements are not adjacent, or if one that is copied is not 0 or 1.
[[nodiscard]] const std::uint8_t* read_bit_rows(const Batch& batch, std::size_t first,
                                                std::size_t samples,
                                                std::vector<std::uint8_t>& storage);

}  // namespace relucc
