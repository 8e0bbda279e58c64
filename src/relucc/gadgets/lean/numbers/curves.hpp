#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean exp and log on fixed<q>, in about the square root of their distinct values.
namespace relucc::gadgets {

[[nodiscard]] Affine exponential(Context& context, const Affine& x, const Type& type);
[[nodiscard]] Affine logarithm(Context& context, const Affine& x, const Type& type);

}  // namespace relucc::gadgets
