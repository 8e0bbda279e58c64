#pragma once

#include <cstddef>

#include "relucc/gadgets/context.hpp"

/// The paper's lemmas build strict multilayer perceptrons, and so do we: a neuron is kept even
/// where its sign is known, and a value that must wait is copied from layer to layer.
namespace relucc::gadgets::paper {

/// r(form). Only a neuron that would read nothing is left out, for its value.
[[nodiscard]] Affine neuron(Context& context, const Affine& form);
[[nodiscard]] Word neurons(Context& context, Bits forms);

/// A value that is never negative, that many layers later.
[[nodiscard]] Affine carried(Context& context, Affine value, std::size_t layers);
[[nodiscard]] Word carried(Context& context, Bits values, std::size_t layers);

/// The form, claimed to lie in `known`. Even where that leaves one value, it still reads its
/// neurons.
[[nodiscard]] Affine claimed(Context& context, const Affine& form, const Range& known);
[[nodiscard]] Affine as_bit(Context& context, const Affine& form);

/// The identity network: x = r(x) - r(-x).
[[nodiscard]] Affine identity(Context& context, const Affine& x);

/// Lemma 10: c = r(c) - r(-c), with neurons that have only a bias.
[[nodiscard]] Affine constant(Context& context, double value);

}  // namespace relucc::gadgets::paper
