#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "relucc/circuit/builder.hpp"
#include "relucc/gadgets/lower.hpp"
#include "relucc/network/network.hpp"

namespace relucc::mapping {

/// Finds the gates that best give a table from bits to bits: the table itself, sums that decide
/// some of its columns, or logic. Each is mapped on its own, to see what it takes.
class TablePlanner {
 public:
  explicit TablePlanner(const LowerOptions& options) : options_(options) {}

  /// A circuit from single bits to single bits for a table of `width` columns, or null where the
  /// table is best as it is. It lives as long as the planner.
  [[nodiscard]] const Circuit* plan(std::span<const double> values, std::size_t width);

 private:
  LowerOptions options_;
  std::map<std::pair<std::size_t, std::vector<bool>>, std::optional<Circuit>> plans_;
  /// The values of tables that may still be tried, so that a circuit of many is mapped in time.
  std::size_t budget_ = std::size_t{1} << 22;
};

/// Adds a plan's gates on the bits of some words, and gives the word of its outputs.
Wire apply_plan(CircuitBuilder& builder, const Circuit& plan, std::span<const Wire> words);

}  // namespace relucc::mapping
