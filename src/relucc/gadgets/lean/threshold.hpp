#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets from numbers to a bit. They hold because numbers lie on a grid.
namespace relucc::gadgets {

/// [t ≥ 0]. A reader will give the bit a weight of about `scale` of its own grid steps.
[[nodiscard]] Affine nonnegative(Context& context, const Affine& t, double scale = 1);
/// The same in one layer, as a difference of two neurons that are as large as t.
[[nodiscard]] Affine nonnegative_at_once(Context& context, const Affine& t);

/// One end of an interval, which may lie off the grid or be infinite.
struct End {
  double value;
  bool is_open = false;
};

[[nodiscard]] Affine within(Context& context, const Affine& x, End from, End to);
/// [every number is 0].
[[nodiscard]] Affine all_zero(Context& context, std::span<const Affine> numbers);

}  // namespace relucc::gadgets
