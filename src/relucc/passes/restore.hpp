#pragma once

#include <cstddef>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// A number with more values than this is restored a digit at a time, in two layers a digit.
inline constexpr std::size_t most_values_in_two_layers = 4096;

/// Puts two layers in front of a certified network that map anything within a quarter of a grid
/// step of a valid input to that input, with no rounding error in `format`.
/// Throws FormatError if the format is too narrow for that: a number needs about three more bits.
[[nodiscard]] Network restore_inputs(const Network& network, NumberFormat format);

}  // namespace relucc
