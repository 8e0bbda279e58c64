#pragma once

#include "relucc/gadgets/context.hpp"

/// Long division, a quotient bit at a time.
namespace relucc::gadgets {

/// As many bits as `a` has; all ones if b is 0.
[[nodiscard]] Word word_quotient(Context& context, Bits a, Bits b);
/// Likewise; `a` itself if b is 0.
[[nodiscard]] Word word_remainder(Context& context, Bits a, Bits b);
/// The bits of a / b, for a whole number b that is at least 1.
[[nodiscard]] Word quotient_by_number(Context& context, Bits a, const Affine& b);

}  // namespace relucc::gadgets
