#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets from bits to a bit. Each splits its work as far as the number format demands.
namespace relucc::gadgets {

[[nodiscard]] Affine all_of(Context& context, Bits bits);
[[nodiscard]] Affine any_of(Context& context, Bits bits);
[[nodiscard]] Affine both(Context& context, const Affine& a, const Affine& b);
[[nodiscard]] Affine differ(Context& context, const Affine& a, const Affine& b);
[[nodiscard]] Affine parity(Context& context, Bits bits);
/// How far a number from 0 to `most` lies from the nearest even one: for a whole one, its parity.
[[nodiscard]] Affine distance_to_even(Context& context, Affine number, double most);
/// b where `select` is 1, else a.
[[nodiscard]] Affine choose_bit(Context& context, const Affine& select, const Affine& a,
                                const Affine& b);
[[nodiscard]] Word choose_word(Context& context, const Affine& select, Bits a, Bits b);

/// One column of a gate that works bit by bit.
[[nodiscard]] Affine logic_gate(Context& context, GateKind kind, Bits bits);

}  // namespace relucc::gadgets
