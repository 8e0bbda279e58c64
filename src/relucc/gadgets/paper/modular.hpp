#pragma once

#include "relucc/gadgets/context.hpp"

/// Section A.8 of the paper: arithmetic in R_q. Its proofs work on words, so each gate stands
/// between a serial encoder for each operand and the decoder of Proposition 1.
namespace relucc::gadgets::paper {

/// Lemma 32.
[[nodiscard]] Affine modular_add(Context& context, const Affine& a, const Affine& b, int q);
[[nodiscard]] double modular_add_neurons(int q);

/// Lemma 33.
[[nodiscard]] Affine modular_multiply(Context& context, const Affine& a, const Affine& b, int q);
[[nodiscard]] double modular_multiply_neurons(int q);

}  // namespace relucc::gadgets::paper
