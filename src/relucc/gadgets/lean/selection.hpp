#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets that pass a number on, or hold it back, or change its sign.
namespace relucc::gadgets {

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

}  // namespace relucc::gadgets
