// best(c) = max(best(c), best(c - weight) + value), for each item and each capacity c. The weight
// is an input, so the row is shifted by a barrel shifter. A row never falls as c grows, which lets
// one max do the work of each multiplexer.

#include <fmt/format.h>

#include <bit>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/ports.hpp"
#include "relucc/algorithms/sequences.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/core/text.hpp"

namespace relucc {
namespace {

// `value` where `switch_off` is 0, and at most 0 where it is 1 or more.
Wire unless(CircuitBuilder& builder, Wire value, Wire switch_off) {
  return builder.gate(GateKind::affine, {value, switch_off},
                      {1, -builder.type(value).range().high, 0});
}

// Where `bit` is 1, moves an ascending row up by `distance` and fills in with 0.
void shift_row_if(CircuitBuilder& builder, std::vector<Wire>& row, Wire bit, std::size_t distance) {
  for (std::size_t c = row.size(); c-- > 0;) {
    const Wire kept = unless(builder, row[c], bit);
    row[c] = c < distance ? builder.gate(GateKind::relu, {kept})
                          : builder.gate(GateKind::max, {row[c - distance], kept});
  }
}

// `best` is empty before the first item.
void add_item(CircuitBuilder& builder, std::vector<Wire>& best, Wire weight, Wire value,
              std::size_t capacity) {
  std::vector<Wire> taken(capacity + 1, value);
  for (std::size_t c = 0; c < best.size(); ++c) {
    taken[c] = builder.gate(GateKind::add, {best[c], value});
  }
  // Highest first, which is the order in which a network finds the bits of a number.
  const std::vector<Wire> bits = split_bits(builder, weight);
  for (std::size_t place = bits.size(); place-- > 0;) {
    report_progress("generating", builder.circuit().size(), 0);
    shift_row_if(builder, taken, bits[place], std::size_t{1} << place);
  }
  for (std::size_t c = 0; c <= capacity; ++c) {
    if (!best.empty()) {
      taken[c] = builder.gate(GateKind::max, {best[c], taken[c]});
    }
    builder.set_name(taken[c], fmt::format("best_{}", c));
  }
  best = std::move(taken);
}

}  // namespace

Circuit knapsack(const KnapsackOptions& options) {
  const std::size_t max_weight = options.max_weight.value_or(options.capacity);
  if (options.items == 0 || options.capacity == 0 || options.max_value == 0 || max_weight == 0) {
    throw InputError("a knapsack's items, capacity, weights and values must each reach at least 1");
  }
  const auto items = static_cast<double>(options.items);
  const double cells = static_cast<double>(options.capacity) + 1;
  check_budget(fmt::format("a knapsack of {} and capacity {}", counted(options.items, "item"),
                           options.capacity),
               items * (cells + 2) * static_cast<double>(std::bit_width(max_weight) + 2));
  if (items * static_cast<double>(options.max_value) * cells > power_of_two(52)) {
    throw InputError(fmt::format("sums of values up to {} need more than the 53 bits of float64",
                                 options.max_value));
  }

  CircuitBuilder builder;
  const auto weights = add_inputs(builder, "weight", options.items, count_type(max_weight));
  const auto values = add_inputs(builder, "value", options.items, count_type(options.max_value));
  const Wire capacity = builder.input("capacity", count_type(options.capacity));
  std::vector<Wire> best;
  for (std::size_t item = 0; item < options.items; ++item) {
    builder.set_scope(fmt::format("item{}", item));
    add_item(builder, best, weights[item], values[item], options.capacity);
  }
  builder.set_scope("answer");
  for (std::size_t c = 1; c <= options.capacity; ++c) {
    const Wire over = builder.gate(GateKind::affine, {capacity}, {-1, static_cast<double>(c)});
    best[c] = unless(builder, best[c], builder.gate(GateKind::relu, {over}));
  }
  builder.output("best", builder.gate(GateKind::max, best));
  return std::move(builder).finish();
}

}  // namespace relucc
