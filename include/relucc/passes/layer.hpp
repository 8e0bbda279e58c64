#pragma once

#include <optional>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

/// The same function on valid inputs, as a strict multilayer perceptron of the same depth: each
/// neuron reads only the layer before it, and outputs only the last. Neurons come layer by layer.
/// Claims and record stay true; the neurons that are added have Role::copy.
///
/// A network that is exact in `format` stays so, or InputError says why it cannot. With no format,
/// it keeps as many as it can. Throws InputError, before allocating, past limits::neurons.
[[nodiscard]] Network to_layers(const Network& network, std::optional<NumberFormat> format = {});

}  // namespace relucc
