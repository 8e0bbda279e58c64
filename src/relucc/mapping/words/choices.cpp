#include "relucc/mapping/words/choices.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "relucc/core/progress.hpp"

namespace relucc::mapping::words {
namespace {

constexpr std::size_t fewest_choices = 4;

/// The two signals of which a literal is the XOR.
std::optional<std::array<Literal, 2>> xor_operands(const Graph& graph, Literal literal) {
  if (graph.operation(literal.signal()) != Operation::parity) {
    return std::nullopt;
  }
  const std::span<const Literal> fanins = graph.fanins(literal.signal());
  return {{fanins[0], fanins[1] ^ literal.negated()}};
}

/// `literal` xor `part`, if it is an XOR that reads that.
std::optional<Literal> xor_without(const Graph& graph, Literal literal, Literal part) {
  const auto operands = xor_operands(graph, literal);
  for (std::size_t side = 0; operands && side < 2; ++side) {
    if ((*operands)[side].signal() == part.signal()) {
      return (*operands)[1 - side] ^ ((*operands)[side] != part);
    }
  }
  return std::nullopt;
}

/// u and v, if the digit is x xor u xor v.
std::optional<std::array<Literal, 2>> addends_of(const Graph& graph, Literal digit, Literal x) {
  if (const std::optional<Literal> rest = xor_without(graph, digit, x)) {
    return xor_operands(graph, *rest);
  }
  const auto operands = xor_operands(graph, digit);
  for (std::size_t side = 0; operands && side < 2; ++side) {
    if (const std::optional<Literal> rest = xor_without(graph, (*operands)[side], x)) {
      return {{*rest, (*operands)[1 - side]}};
    }
  }
  return std::nullopt;
}

Choice choice_between(const Graph& graph, Literal result, Literal select, Literal low,
                      Literal high) {
  if (const auto addends = addends_of(graph, high, low)) {
    return {select, result, low, lost, *addends};
  }
  if (const auto addends = addends_of(graph, low, high)) {
    return {!select, result, high, lost, *addends};
  }
  return select.negated() ? Choice{!select, result, high, low} : Choice{select, result, low, high};
}

/// As (s and a) or (not s and b).
std::optional<Choice> choice_by_ands(const Graph& graph, Node node) {
  const std::span<const Literal> fanins = graph.fanins(node);
  if (!std::ranges::all_of(fanins, [&](Literal fanin) {
        return fanin.negated() && graph.operation(fanin.signal()) == Operation::conjunction;
      })) {
    return std::nullopt;
  }
  const std::span<const Literal> high = graph.fanins(fanins[0].signal());
  const std::span<const Literal> low = graph.fanins(fanins[1].signal());
  for (const unsigned i : {0U, 1U}) {
    for (const unsigned j : {0U, 1U}) {
      if (high[i] == !low[j]) {
        return choice_between(graph, Literal::of(node, true), high[i], low[1 - j], high[1 - i]);
      }
    }
  }
  return std::nullopt;
}

/// As x xor (s and (u xor v)). Of the AND's operands, the select has the more readers.
std::optional<Choice> choice_by_xors(const Graph& graph, std::span<const std::uint32_t> readers,
                                     Node node) {
  for (const unsigned side : {0U, 1U}) {
    const Literal kept = graph.fanins(node)[side];
    const Node gate = graph.fanins(node)[1 - side].signal();
    if (graph.operation(gate) != Operation::conjunction) {
      continue;
    }
    Literal select = graph.fanins(gate)[0];
    Literal change = graph.fanins(gate)[1];
    if (readers[select.signal()] < readers[change.signal()]) {
      std::swap(select, change);
    }
    if (const std::optional<Literal> other = xor_without(graph, change, kept)) {
      return choice_between(graph, Literal::of(node), select, kept, *other);
    }
    if (const auto addends = xor_operands(graph, change)) {
      return Choice{select, Literal::of(node), kept, lost, *addends};
    }
  }
  return std::nullopt;
}

/// A choice as a full adder. The word that it keeps may be the complement of the one that is added.
struct Cell {
  Choice choice;
  Literal carry;
};

std::optional<Cell> cell_of(const Graph& graph, Choice choice) {
  const auto [u, v] = choice.addends;
  for (int turn = 0; turn < 2; ++turn) {
    if (const std::optional<Literal> carry = graph.find(Operation::majority, choice.kept, u, v)) {
      return Cell{choice, *carry};
    }
    choice.kept = !choice.kept;
    choice.result = !choice.result;
  }
  return std::nullopt;
}

/// An adder works just as well on complements, so the cell takes the sign of the carry into it.
void extend_step(Step& step, const Cell& cell, Literal carry) {
  const auto [u, v] = cell.choice.addends;
  const bool is_first = u.signal() == carry.signal();
  const bool flips = (is_first ? u : v) != carry;
  step.addition.places.push_back(
      {cell.choice.kept ^ flips, (is_first ? v : u) ^ flips, cell.carry ^ flips});
  step.results.push_back(cell.choice.result ^ flips);
}

}  // namespace

std::vector<std::vector<Choice>> find_choices(const Logic& logic) {
  const Graph& graph = logic.graph;
  const std::vector<std::uint32_t> readers = count_readers(logic);
  std::map<std::pair<Literal, bool>, std::vector<Choice>> by_select;
  for (Node node = 1; node < graph.size(); ++node) {
    report_turn("finding choices", node, graph.size());
    std::optional<Choice> choice;
    if (readers[node] > 0 && graph.operation(node) == Operation::conjunction) {
      choice = choice_by_ands(graph, node);
    } else if (readers[node] > 0 && graph.operation(node) == Operation::parity) {
      choice = choice_by_xors(graph, readers, node);
    }
    if (choice && readers[choice->select.signal()] >= fewest_choices) {
      by_select[{choice->select, choice->takes_digit()}].push_back(*choice);
    }
  }
  std::vector<std::vector<Choice>> groups;
  for (auto& [select, group] : by_select) {
    if (group.size() >= fewest_choices) {
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

std::vector<Step> find_steps(const Graph& graph, std::span<const Choice> group) {
  std::vector<Cell> cells;
  for (const Choice& choice : group) {
    if (const std::optional<Cell> cell = cell_of(graph, choice)) {
      cells.push_back(*cell);
    }
  }
  std::ranges::stable_sort(cells, {}, &Cell::carry);
  std::vector<Step> steps;
  std::map<Node, std::size_t> ends;  // the step that has this as its last carry
  for (const Cell& cell : cells) {
    const auto [earlier, later] = std::ranges::minmax(cell.choice.addends);
    auto end = ends.extract(ends.contains(later.signal()) ? later.signal() : earlier.signal());
    const std::size_t number = end ? end.mapped() : steps.size();
    if (!end) {
      steps.push_back({cell.choice.select, {later, {}}, {}});
    }
    const Addition& addition = steps[number].addition;
    extend_step(steps[number], cell, end ? addition.places.back().carry : addition.carry_in);
    ends[cell.carry.signal()] = number;
  }
  std::erase_if(steps, [](const Step& step) { return step.results.size() < fewest_choices; });
  return steps;
}

}  // namespace relucc::mapping::words
