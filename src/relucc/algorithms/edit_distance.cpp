// Wagner and Fischer's table. Padding costs nothing to insert or delete, so it needs no other care.

#include <fmt/format.h>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/ports.hpp"
#include "relucc/algorithms/sequences.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

struct Text {
  std::vector<Wire> symbols;
  /// Of inserting or deleting each symbol.
  std::vector<Wire> costs;
};

void add_costs(CircuitBuilder& builder, Text& text, const EditDistanceOptions& options, Wire one) {
  text.costs.assign(text.symbols.size(), one);
  for (std::size_t i = 0; options.missing && i < text.symbols.size(); ++i) {
    const Wire below_top = builder.gate(GateKind::affine, {text.symbols[i]},
                                        {-1, static_cast<double>(options.alphabet)});
    text.costs[i] = builder.gate(GateKind::min, {one, below_top});
  }
}

}  // namespace

Circuit edit_distance(const EditDistanceOptions& options) {
  const std::size_t columns = options.other_length.value_or(options.length);
  if (options.length == 0 || columns == 0 || options.alphabet < 2) {
    throw InputError("edit distance needs lengths of at least 1, and at least 2 symbols");
  }
  check_budget(fmt::format("the edit distance of {} and {} symbols", options.length, columns),
               5 * static_cast<double>(options.length) * static_cast<double>(columns));

  CircuitBuilder builder;
  const Type symbol = count_type(options.alphabet - (options.missing ? 0 : 1));
  Text a{add_inputs(builder, "a", options.length, symbol)};
  Text b{add_inputs(builder, "b", columns, symbol)};
  const Wire one = builder.constant(Type::num(1, 1), 1);
  add_costs(builder, a, options, one);
  add_costs(builder, b, options, one);
  const auto plus = [&](Wire x, Wire y) { return builder.gate(GateKind::add, {x, y}); };

  std::vector<Wire> row{builder.constant(Type::num(0, 0), 0)};
  for (const Wire cost : b.costs) {
    row.push_back(plus(row.back(), cost));
  }
  for (std::size_t i = 0; i < options.length; ++i) {
    report_progress("generating", i, options.length);
    builder.set_scope(fmt::format("row{}", i + 1));
    std::vector<Wire> next{plus(row[0], a.costs[i])};
    for (std::size_t j = 0; j < columns; ++j) {
      const Wire gap =
          builder.gate(GateKind::abs, {builder.gate(GateKind::sub, {a.symbols[i], b.symbols[j]})});
      const Wire replaced = plus(row[j], builder.gate(GateKind::min, {one, gap}));
      const Wire deleted = plus(row[j + 1], a.costs[i]);
      const Wire inserted = plus(next[j], b.costs[j]);
      next.push_back(builder.gate(GateKind::min, {replaced, deleted, inserted}));
      builder.set_name(next.back(), fmt::format("d_{}", j + 1));
    }
    row = std::move(next);
  }
  builder.output("distance", row.back());
  return std::move(builder).finish();
}

}  // namespace relucc
