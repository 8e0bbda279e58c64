#pragma once

#include <optional>

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets {

/// A truth table as a binary decision diagram, at a neuron for each node and a layer for each
/// address bit. `values` has `width` bits for each pattern of the address, its first bit varying
/// fastest. Empty, with nothing built, unless that takes fewer than `neurons`.
[[nodiscard]] std::optional<Word> decision_diagram(Context& context, Bits address,
                                                   std::span<const double> values,
                                                   std::size_t width, std::size_t neurons);

}  // namespace relucc::gadgets
