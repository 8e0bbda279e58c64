#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets that compare and exchange numbers, at a neuron for each comparison.
namespace relucc::gadgets {

[[nodiscard]] Affine least_number(Context& context, Word numbers);
[[nodiscard]] Affine greatest_number(Context& context, Word numbers);
/// `type` is the result's, which says how the mean of the middle two is rounded.
[[nodiscard]] Affine median_number(Context& context, Word numbers, const Type& type);

}  // namespace relucc::gadgets
