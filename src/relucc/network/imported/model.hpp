#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "relucc/core/number_format.hpp"
#include "relucc/network/network.hpp"

namespace relucc::imported {

/// A network that was made elsewhere, sum by sum as it is computed there. Unlike a Network it has
/// no ports, and it keeps sums that have no ReLU: multiplying one out would round the weights.
struct Model {
  /// Values 0 to inputs-1 are the inputs. Each later one is a row, which reads earlier values.
  std::size_t inputs = 0;
  Rows rows;
  std::vector<bool> rectified;  // for each row
  std::vector<std::uint32_t> outputs;
  /// The narrowest format in which it computes.
  NumberFormat format = NumberFormat::float64;

  [[nodiscard]] std::size_t values() const { return inputs + rows.size(); }
  /// Returns the new value.
  std::uint32_t append(std::span<const Term> terms, double bias, bool has_relu);
};

/// The same function of the network's columns, in float64.
[[nodiscard]] Model model_of(const Network& network);

/// An uncertified network with the same function, for ports that have as many columns. A sum that
/// has no ReLU, and that other rows read, becomes the two neurons r(z) and r(-z).
[[nodiscard]] Network network_of(const Model& model, std::vector<Port> inputs,
                                 std::vector<Port> outputs);

/// Throws InputError for any name but those of the four formats that a model may compute in.
[[nodiscard]] NumberFormat parse_float_format(std::string_view name);
/// Whether a float format holds the value.
[[nodiscard]] bool fits(double value, NumberFormat format);

}  // namespace relucc::imported
