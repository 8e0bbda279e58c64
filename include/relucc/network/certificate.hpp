#pragma once

#include <optional>
#include <span>
#include <vector>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// Whether a row is exact in `format`, given the range of each value that it may read and of its
/// own sum. In a float format every weight, product and partial sum, in any order, must be
/// representable. In an integer format weights and the sum must be, since wrapping is harmless.
[[nodiscard]] bool row_is_exact(std::span<const Term> terms, double bias, const Range& claim,
                                std::span<const Range> values, NumberFormat format);

/// Whether every value of the range is representable.
[[nodiscard]] bool range_is_exact(const Range& range, NumberFormat format);

/// The range of each value, inputs and then neurons, according to the ports and the claims.
[[nodiscard]] std::vector<Range> value_ranges(const Network& network);

/// Whether the claims show the network exact in `format`, on valid inputs. False if uncertified.
[[nodiscard]] bool is_exact_in(const Network& network, NumberFormat format);
[[nodiscard]] std::vector<NumberFormat> exact_formats(const Network& network);

/// Whether every weight and bias lies in the paper's R_q.
[[nodiscard]] bool weights_lie_in(const Network& network, int q);

}  // namespace relucc
