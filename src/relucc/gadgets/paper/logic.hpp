#pragma once

#include "relucc/gadgets/context.hpp"

/// Section A.2 of the paper, for one column of bits.
namespace relucc::gadgets::paper {

/// Lemma 4.
[[nodiscard]] Affine not_bit(Context& context, const Affine& a);
/// Lemma 5.
[[nodiscard]] Affine and_bit(Context& context, const Affine& a, const Affine& b);

/// Lemmas 2 to 8. More than two operands meet in a balanced tree of the lemma's gate.
[[nodiscard]] Affine logic_column(Context& context, GateKind kind, Word bits);
[[nodiscard]] double logic_column_neurons(GateKind kind, double operands);

}  // namespace relucc::gadgets::paper
