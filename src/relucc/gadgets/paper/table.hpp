#pragma once

#include <span>

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets::paper {

/// Theorem 2: the universal encoder, which is Lemma 14 at every point of the operands' grid, and
/// one linear read-out. Tables on the same operands share the encoder.
[[nodiscard]] Word table(Context& context, const Site& site);
[[nodiscard]] double table_neurons(std::span<const Type> types);

}  // namespace relucc::gadgets::paper
