#pragma once

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets {

// Lean gadgets from numbers to a bit. They hold because numbers lie on a grid.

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

// Lean gadgets that pass a number on, or hold it back, or change its sign.

/// bit · x.
[[nodiscard]] Affine gated(Context& context, const Affine& bit, const Affine& x);
/// b where `select` is 1, else a.
[[nodiscard]] Affine choose_number(Context& context, const Affine& select, const Affine& a,
                                   const Affine& b);
[[nodiscard]] Affine magnitude(Context& context, const Affine& x);
[[nodiscard]] Affine clamped(Context& context, const Affine& x, double low, double high);

struct SignedNumber {
  Affine negative;  // a bit
  Affine size;
};

[[nodiscard]] SignedNumber split_sign(Context& context, const Affine& x);
[[nodiscard]] Affine with_sign(Context& context, const SignedNumber& number);

// From a number to its binary digits.

struct Division {
  Word quotient;  // as many bits as the range calls for
  Affine remainder;
};

/// Divides a number that is never negative by a positive constant.
[[nodiscard]] Division divide_by(Context& context, const Affine& x, double divisor);

/// The bits of a whole number that is never negative, as many as its range calls for.
[[nodiscard]] inline Word digits_of(Context& context, const Affine& x) {
  return divide_by(context, x, 1).quotient;
}

// Lean gadgets that round numbers, and convert between the types.

/// The greatest multiple of `grid`, a power of two, that is not above x.
[[nodiscard]] Affine rounded_down(Context& context, const Affine& x, double grid);
/// One bit: x, rounded down, is odd.
[[nodiscard]] Affine is_odd(Context& context, const Affine& x);
/// As fixed<q> wraps: for |x| below twice the modulus, its sign and its magnitude modulo that.
[[nodiscard]] Affine wrapped(Context& context, const Affine& x, const Type& type);
/// The gate `convert`.
[[nodiscard]] Word converted(Context& context, Bits value, const Type& from, const Type& to);

// Lean gadgets that compare and exchange numbers, at a neuron for each comparison.

[[nodiscard]] Affine least_number(Context& context, Word numbers);
[[nodiscard]] Affine greatest_number(Context& context, Word numbers);
/// `type` is the result's, which says how the mean of the middle two is rounded.
[[nodiscard]] Affine median_number(Context& context, Word numbers, const Type& type);

// Lean products and quotients of numbers. `type` is the result's.

[[nodiscard]] Affine number_product(Context& context, const Affine& a, const Affine& b,
                                    const Type& type);
[[nodiscard]] Affine number_quotient(Context& context, const Affine& a, const Affine& b,
                                     const Type& type);

// Lean exp and log on fixed<q>, in about the square root of their distinct values.

[[nodiscard]] Affine exponential(Context& context, const Affine& x, const Type& type);
[[nodiscard]] Affine logarithm(Context& context, const Affine& x, const Type& type);

/// The half of the lean dictionary for gates whose operands are numbers.
[[nodiscard]] Word lean_number_gate(Context& context, const Site& site);

}  // namespace relucc::gadgets
