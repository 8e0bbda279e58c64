#pragma once

#include <span>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

// One-hot inputs and logit outputs. Both have a column for each value of each port, in the order of
// value_rank, and both are linear maps, so neither costs a neuron.

namespace relucc {

/// For each of the ports' own columns, a row that gives it from their one-hot columns.
/// Throws InputError for too many values.
[[nodiscard]] Rows one_hot_rows(std::span<const Port> ports);

/// For each value of each port, a row that gives its logit from the ports' own columns. The logit
/// of the value that a port has is at least 16 above its others. Throws InputError as above.
[[nodiscard]] Rows logit_rows(std::span<const Port> ports);

/// The certified network with logits for outputs, and no record. Throws InputError unless the
/// result is exact in `format`.
[[nodiscard]] Network with_logits(const Network& network, NumberFormat format);

/// The network with one-hot inputs. A new weight, and any sum of them on a one-hot input, is a
/// partial sum of the old row on a valid input, so it is exact in the same floating-point formats.
/// It has no certificate, because a port cannot say that just one of its columns is 1.
[[nodiscard]] Network with_one_hot_inputs(const Network& network);

}  // namespace relucc
