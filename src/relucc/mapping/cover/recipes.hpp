#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "relucc/logic/truth.hpp"

namespace relucc::mapping {

/// What it takes to compute a signal from others.
struct Price {
  std::uint16_t neurons = 0;
  std::uint16_t layers = 0;
  /// A measure of the weights: see count_terms.
  std::uint32_t terms = 0;
  friend bool operator==(const Price&, const Price&) = default;
};

/// The signal's own form is repeated in each of its readers' rows, so its terms count for more.
[[nodiscard]] inline std::uint32_t count_terms(std::size_t in_neurons, std::size_t in_form) {
  return static_cast<std::uint32_t>(in_neurons + 2 * in_form);
}

/// A smallest network for a function of four inputs.
struct Recipe {
  /// Weights of the four inputs and of three neurons, then the bias.
  using Row = std::array<std::int8_t, 8>;
  static constexpr std::size_t first_neuron = 4;
  static constexpr std::size_t bias = 7;

  std::uint16_t truth;
  std::uint8_t neurons;
  /// The neurons, and then the output.
  std::array<Row, 4> rows;

  [[nodiscard]] bool is_flat() const { return neurons < 2 || rows[1][first_neuron] == 0; }
};

/// For each class of functions under negation and permutation, the smallest network of one layer,
/// and a cascade of two neurons where that is smaller or sparser.
[[nodiscard]] std::span<const Recipe> recipes();

/// A recipe, wired up to compute another member of its class.
struct Wiring {
  std::uint16_t recipe;
  /// The recipe's input i is the function's input source[i], complemented if bit i of flips is set.
  std::array<std::uint8_t, 4> source;
  /// Bit 4 complements the output.
  std::uint8_t flips;
};

/// Every wiring of the best recipe for a function of its first four inputs.
[[nodiscard]] std::span<const Wiring> wirings(Truth truth, bool flat);
[[nodiscard]] Price recipe_price(Truth truth, bool flat);

}  // namespace relucc::mapping
