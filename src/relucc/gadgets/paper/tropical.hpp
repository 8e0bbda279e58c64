#pragma once

#include <cstddef>

#include "relucc/gadgets/context.hpp"

/// Section A.6 of the paper, and the quantifiers that stand on it.
namespace relucc::gadgets::paper {

/// Lemma 22.
[[nodiscard]] Affine minimum(Context& context, Word values);
[[nodiscard]] Affine maximum(Context& context, Word values);
[[nodiscard]] std::size_t minimum_depth(std::size_t count);
[[nodiscard]] double minimum_neurons(double count);

/// Lemma 23. Of an even number of values, the mean of the middle two, unrounded.
[[nodiscard]] Affine median(Context& context, Word values);
[[nodiscard]] inline double median_neurons(double count) { return 2 * count * count; }

/// Lemma 24.
[[nodiscard]] Affine majority(Context& context, Word bits);

/// Lemma 9, given the formula's value for each value of the variable.
[[nodiscard]] Affine for_all(Context& context, Bits copies);
[[nodiscard]] Affine exists(Context& context, Bits copies);

}  // namespace relucc::gadgets::paper
