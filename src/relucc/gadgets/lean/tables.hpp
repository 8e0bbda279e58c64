#pragma once

#include <optional>

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets {

// Lean gadgets for functions that are given by their values.

/// The gate `table`.
[[nodiscard]] Word lean_table(Context& context, const Site& site);

/// values[k] where the whole number `rank` is k. The values are those of one column of `type`.
[[nodiscard]] Affine value_by_rank(Context& context, const Affine& rank,
                                   std::span<const double> values, const Type& type);

// The square-root construction behind tables.

/// Numbers listed for each pattern of some bits, the first bit varying fastest.
struct Lookup {
  Word address;
  /// For each result, its values: whole and not negative, or NaN where the pattern never occurs.
  std::vector<std::vector<double>> results;
  /// Lookups with the same owners, if there are any, have the same address and share neurons.
  std::vector<Wire> owners = {};
  std::size_t sharers = 1;
};

[[nodiscard]] Word look_up(Context& context, Lookup lookup);

/// A truth table as a binary decision diagram, at a neuron for each node and a layer for each
/// address bit. `values` has `width` bits for each pattern of the address, its first bit varying
/// fastest. Empty, with nothing built, unless that takes fewer than `neurons`.
[[nodiscard]] std::optional<Word> decision_diagram(Context& context, Bits address,
                                                   std::span<const double> values,
                                                   std::size_t width, std::size_t neurons);

}  // namespace relucc::gadgets
