#pragma once

#include "relucc/gadgets/context.hpp"

/// From a number to its binary digits.
namespace relucc::gadgets {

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

}  // namespace relucc::gadgets
