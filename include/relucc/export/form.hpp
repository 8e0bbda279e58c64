#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace relucc {

enum class Activation : std::uint8_t { relu, gelu, silu };

/// What lies past a grid's edge: zeros, the opposite edge, or nothing, so that the grid shrinks.
enum class Padding : std::uint8_t { zeros, circular, valid };

/// What the layers of a dense model are made of. docs/guide/other-forms.md explains each choice.
struct DenseForm {
  /// For GELU and SiLU, each neuron is scaled until the activation saturates and equals ReLU.
  Activation activation = Activation::relu;
  /// If given, the model is convolutional, and these are the one to three sides of the
  /// neighbourhood that the network reads. Its input columns are the neighbourhood's positions in
  /// row-major order, each with all its channels. Its output columns are the output channels.
  std::vector<std::size_t> kernel{};
  Padding padding = Padding::zeros;
  /// Whether each input port has a column for each of its values, of which one is 1.
  bool one_hot = false;
  /// Whether each output port has a logit for each of its values, of which the right one is
  /// largest.
  bool logits = false;

  friend bool operator==(const DenseForm&, const DenseForm&) = default;
};

}  // namespace relucc
