#pragma once

#include "relucc/gadgets/context.hpp"

/// Section A.5 of the paper: between R_q and words of 2q+2 bits, which hold the magnitude in grid
/// steps and then a sign that is 1 for negative.
namespace relucc::gadgets::paper {

/// Proposition 1.
[[nodiscard]] Affine decode(Context& context, Bits word);

/// Proposition 2, whose width is exponential in q.
[[nodiscard]] Word encode(Context& context, const Affine& x, int q);
[[nodiscard]] double encode_neurons(int q);

/// The same function, a bit at a time. It is not in the paper, whose bounds for arithmetic in R_q
/// hold only with an encoder this narrow.
[[nodiscard]] Word encode_serially(Context& context, const Affine& x, int q);
[[nodiscard]] double serial_encode_neurons(int q);

}  // namespace relucc::gadgets::paper
