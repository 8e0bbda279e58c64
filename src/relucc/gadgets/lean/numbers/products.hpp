#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean products and quotients of numbers. `type` is the result's.
namespace relucc::gadgets {

[[nodiscard]] Affine number_product(Context& context, const Affine& a, const Affine& b,
                                    const Type& type);
[[nodiscard]] Affine number_quotient(Context& context, const Affine& a, const Affine& b,
                                     const Type& type);

}  // namespace relucc::gadgets
