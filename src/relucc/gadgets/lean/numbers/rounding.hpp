#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets that round numbers, and convert between the types.
namespace relucc::gadgets {

/// The greatest multiple of `grid`, a power of two, that is not above x.
[[nodiscard]] Affine rounded_down(Context& context, const Affine& x, double grid);
/// One bit: x, rounded down, is odd.
[[nodiscard]] Affine is_odd(Context& context, const Affine& x);
/// As fixed<q> wraps: for |x| below twice the modulus, its sign and its magnitude modulo that.
[[nodiscard]] Affine wrapped(Context& context, const Affine& x, const Type& type);
/// The gate `convert`.
[[nodiscard]] Word converted(Context& context, Bits value, const Type& from, const Type& to);

}  // namespace relucc::gadgets
