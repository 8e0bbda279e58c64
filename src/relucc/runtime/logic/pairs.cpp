#include <algorithm>

#include "relucc/core/progress.hpp"
#include "relucc/runtime/logic/optimise.hpp"

namespace relucc::planes {
namespace {

using Formulas = std::array<Formula, 256>;

Formulas shortest_formulas() {
  constexpr int longest = 4;
  // XOR comes first, so that a majority can share one with the parity of the same three.
  constexpr std::array<Table, 4> gates{xor_table, and_table, unless_table, or_table};
  Formulas formulas{};
  std::array<std::vector<Table>, longest + 1> by_size{{{input_table.begin(), input_table.end()}}};
  const auto offer = [&](const Formula& formula) {
    const Table table = compose(formula.gate, {formula.left, formula.right, 0});
    if (table != 0 && formulas[table].size == 0 && std::ranges::count(input_table, table) == 0) {
      formulas[table] = formula;
      by_size[formula.size].push_back(table);
    }
  };
  for (int size = 1; size <= longest; ++size) {
    for (const Table gate : gates) {
      for (int left_size = 0; left_size < size; ++left_size) {
        for (const Table left : by_size[left_size]) {
          for (const Table right : by_size[size - 1 - left_size]) {
            offer({gate, left, right, size});
          }
        }
      }
    }
  }
  return formulas;
}

Literal build_formula(Graph& graph, Table table, const std::array<Literal, 3>& inputs) {
  const Formula& formula = shortest_formula(table);
  if (formula.size == 0) {
    return inputs[std::ranges::find(input_table, table) - input_table.begin()];
  }
  const Literal left = build_formula(graph, formula.left, inputs);
  return graph.make(formula.gate, left, build_formula(graph, formula.right, inputs));
}

}  // namespace

const Formula& shortest_formula(Table table) {
  static const Formulas formulas = shortest_formulas();
  return formulas[table];
}

Logic in_pairs(const Logic& logic) {
  const std::span<const Gate> gates = logic.graph.gates();
  Logic result{Graph(logic.graph.inputs()), {}};
  std::vector<Literal> literals(gates.size());
  for (Node node = 1; node < gates.size(); ++node) {
    report_turn("optimising", node, gates.size());
    const auto& [fanins, table] = gates[node];
    literals[node] =
        gates[node].is_leaf()
            ? Literal::of(node)
            : build_formula(result.graph, table,
                            {literals[fanins[0]], literals[fanins[1]], literals[fanins[2]]});
  }
  for (const Literal output : logic.outputs) {
    result.outputs.push_back(literals[output.signal()] ^ output.negated());
  }
  return result;
}

}  // namespace relucc::planes
