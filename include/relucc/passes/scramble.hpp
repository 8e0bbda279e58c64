#pragma once

#include <cstdint>
#include <optional>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc {

inline constexpr int most_rescale = 32;

struct ScrambleOptions {
  std::uint64_t seed = 0;
  /// The format that the result must be exact in. Left out: float32 if the network is exact in it,
  /// else float64, and any narrower floating-point format as far as `off_kink` allows.
  std::optional<NumberFormat> format;
  /// Each neuron is multiplied by a power of two from 2^-rescale to 2^rescale.
  int rescale = 3;
  /// The share of neurons, from 0 to 1, that become two.
  double split = 0.25;
  /// Decoys to add for each neuron, from 0 to 16. They come in pairs whose effects cancel.
  double decoys = 0.25;
  /// Keep every pre-activation away from zero on valid inputs. Up to twice the neurons.
  bool off_kink = false;
};

/// The same function on valid inputs, at the same depth and in the same layout, with its neurons
/// permuted, rescaled, split and mixed with decoys. Claims and record stay true, and a network that
/// restores or can be patched still does and can. Throws InputError for an uncertified network.
[[nodiscard]] Network scramble(const Network& network, const ScrambleOptions& options = {});

}  // namespace relucc
