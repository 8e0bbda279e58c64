#pragma once

#include <span>

#include "relucc/gadgets/context.hpp"

/// Section A.4 of the paper: bits that say where a number lies. Each number is a multiple of 2^-q,
/// and so is each threshold.
namespace relucc::gadgets::paper {

/// Lemma 11: [x ≥ a].
[[nodiscard]] Affine at_least(Context& context, const Affine& x, double a, int q);
/// Corollary 6: [a ≤ x < b], for a ≤ b.
[[nodiscard]] Affine in_half_open(Context& context, const Affine& x, double a, double b, int q);

/// Lemmas 11 to 13 and Corollaries 6 and 7, for a gate whose ends need not lie on the grid.
[[nodiscard]] Affine interval_gate(Context& context, const Site& site);

/// Lemma 14: whether each x equals its coordinate of the point. `places` holds each one's q.
[[nodiscard]] Affine is_point(Context& context, Bits x, std::span<const double> point,
                              std::span<const int> places);
[[nodiscard]] inline double point_neurons(double dimensions) { return 3 * dimensions + 2; }

/// Lemma 19: x mod 2, for a whole x from -2 to 2.
[[nodiscard]] Affine mod2(Context& context, const Affine& x);

}  // namespace relucc::gadgets::paper
