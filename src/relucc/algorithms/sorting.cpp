// Batcher's odd-even merge sort, with the comparators left out that would reach past the end.

#include <fmt/format.h>

#include <cmath>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/ports.hpp"
#include "relucc/algorithms/sequences.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

// One layer of the merges of sorted runs of length `run`.
void compare_at_distance(CircuitBuilder& builder, std::vector<Wire>& values, std::size_t run,
                         std::size_t distance) {
  for (std::size_t low = 0; low + distance < values.size(); ++low) {
    const std::size_t high = low + distance;
    const bool in_one_merge = low / (2 * run) == high / (2 * run);
    const bool in_odd_block = (low & distance) != 0;
    if (in_one_merge && (distance == run || in_odd_block)) {
      const Wire least = builder.gate(GateKind::min, {values[low], values[high]});
      values[high] = builder.gate(GateKind::max, {values[low], values[high]});
      values[low] = least;
      builder.set_name(values[low], fmt::format("x_{}", low));
      builder.set_name(values[high], fmt::format("x_{}", high));
    }
  }
}

}  // namespace

Circuit sorting(std::size_t count, const Type& type) {
  if (count == 0) {
    throw InputError("sorting needs at least 1 value");
  }
  const auto size = static_cast<double>(count);
  const double comparators = size * std::pow(std::log2(size), 2) / 4;
  check_budget(fmt::format("sorting {} values", count),
               comparators * static_cast<double>(type.is_bits() ? 3 * type.columns() : 1));
  CircuitBuilder builder;
  std::vector<Wire> values = add_inputs(builder, "x", count, type);
  for (std::size_t run = 1; run < count; run *= 2) {
    for (std::size_t distance = run; distance > 0; distance /= 2) {
      report_progress("generating", run, count);
      builder.set_scope(fmt::format("merge{}/gap{}", 2 * run, distance));
      compare_at_distance(builder, values, run, distance);
    }
  }
  add_outputs(builder, "y", values);
  return std::move(builder).finish();
}

}  // namespace relucc
