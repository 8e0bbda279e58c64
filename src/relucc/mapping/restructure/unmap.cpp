#include <algorithm>

#include "relucc/mapping/stages.hpp"
#include "relucc/mapping/tables/tables.hpp"

namespace relucc::mapping {
namespace {

Literal unmap_chain(std::span<const Pin> pins, Graph& graph) {
  Literal chain = one;
  for (std::size_t pin = 0; pin < pins.size(); pin += link_pins(pins[pin].tag)) {
    const std::int32_t link = pins[pin].tag;
    const Literal voter = link == vote_link ? pins[pin + 1].literal : zero ^ (link == or_link);
    chain = graph.make_majority(chain, pins[pin].literal, voter);
  }
  return chain;
}

// A bit that is a sum of bits is their OR. Any other sum that is a bit equals itself modulo 2.
Literal unmap_sum(std::int32_t bias, std::span<const Pin> pins, Graph& graph) {
  std::vector<Literal> odd;
  for (const Pin& pin : pins) {
    if (pin.tag % 2 != 0) {
      odd.push_back(pin.literal ^ (pin.tag < 0));
      bias -= pin.tag < 0 ? 1 : 0;
    }
  }
  if (std::ranges::all_of(pins, [](const Pin& pin) { return pin.tag == 1 || pin.tag == -1; })) {
    if (bias == 1 - std::ssize(pins)) {
      return graph.make_tree(Operation::conjunction, std::move(odd));
    }
    if (bias == 0) {
      std::ranges::transform(odd, odd.begin(), [](Literal literal) { return !literal; });
      return !graph.make_tree(Operation::conjunction, std::move(odd));
    }
  }
  return graph.make_tree(Operation::parity, std::move(odd)) ^ (bias % 2 != 0);
}

Literal unmap_cell(const Cell& cell, Graph& graph) {
  std::vector<Literal> literals;
  std::ranges::transform(cell.pins, std::back_inserter(literals), &Pin::literal);
  switch (cell.shape) {
    case Shape::chain:
      return unmap_chain(cell.pins, graph);
    case Shape::sum:
      return unmap_sum(cell.bias, cell.pins, graph);
    case Shape::parity:
      return graph.make_tree(Operation::parity, std::move(literals));
    default:
      return *Decomposer(graph, literals, SplitOrder::last_input, 64).build(Function(cell.truth));
  }
}

}  // namespace

Logic unmap(const Logic& logic, const Cover& cover) {
  Rebuilder rebuilder(logic);
  Cell cell;
  for (const Node node : cover.order()) {
    cell = cover.cell(node);
    for (Pin& pin : cell.pins) {
      pin.literal = rebuilder[pin.literal];
    }
    rebuilder.set(node, unmap_cell(cell, rebuilder.graph()));
  }
  for (Node node = 0; node < cover.size(); ++node) {
    if (const Literal original = cover.original(Literal::of(node)); original.signal() != node) {
      rebuilder.set(node, rebuilder[original]);
    }
  }
  return std::move(rebuilder).finish();
}

}  // namespace relucc::mapping
