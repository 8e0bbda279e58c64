#pragma once

#include <cstdint>
#include <vector>

#include "relucc/network/network.hpp"

namespace relucc {

/// A network's rows sorted into layers, which is what every export starts from. Rows still read any
/// earlier layer, unless the network is a perceptron. A layer's rows keep the network's order.
struct Layered {
  std::size_t inputs = 0;
  /// Value `inputs` + r is row r.
  Rows rows;
  /// Layer k has the rows from starts[k] up to starts[k + 1]. The outputs are the last layer.
  std::vector<std::uint32_t> starts;
  /// For each value of the network, and then each output, its number here; `dropped` if it has
  /// none.
  std::vector<std::uint32_t> positions;
  static constexpr std::uint32_t dropped = UINT32_MAX;

  [[nodiscard]] std::size_t layer_count() const { return starts.size() - 1; }
};

enum class Placement : std::uint8_t {
  /// Each neuron in the layer that value_layers gives it.
  earliest,
  /// Each as late as its readers allow, which keeps few values waiting. Neurons that no output
  /// depends on are dropped.
  latest,
};

[[nodiscard]] Layered sort_into_layers(const Network& network, Placement placement);

}  // namespace relucc
