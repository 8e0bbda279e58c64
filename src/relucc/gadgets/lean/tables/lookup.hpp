#pragma once

#include "relucc/gadgets/context.hpp"

/// The square-root construction behind tables.
namespace relucc::gadgets {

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

}  // namespace relucc::gadgets
