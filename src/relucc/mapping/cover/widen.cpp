#include <algorithm>
#include <optional>

#include "relucc/mapping/stages.hpp"

namespace relucc::mapping {
namespace {

/// The AND or the parity of some literals, or the complement of that.
struct WideGate {
  Shape shape = Shape::chain;
  bool inverted = false;
  std::vector<Literal> inputs;
};

std::optional<WideGate> as_wide_gate(const Cell& cell) {
  WideGate gate{cell.shape == Shape::chain ? Shape::chain : Shape::parity};
  if (cell.shape == Shape::chain) {
    const LooseRun run = loose_run(cell);
    if (run.end - run.first < cell.pins.size()) {
      return std::nullopt;
    }
    gate.inverted = run.is_or;
  } else if (cell.shape == Shape::table) {
    Truth rest = cell.truth;
    for (std::size_t pin = 0; pin < cell.pins.size(); ++pin) {
      rest ^= input_truth[pin];
    }
    if (rest != 0 && rest != always) {
      return std::nullopt;
    }
    gate.inverted = rest == always;
  } else if (cell.shape != Shape::parity) {
    return std::nullopt;
  }
  for (const Pin& pin : cell.pins) {
    gate.inputs.push_back(pin.literal ^ (gate.shape == Shape::chain && gate.inverted));
  }
  return gate;
}

/// Opens the inputs that are gates of the same shape and have no other reader.
void take_in_inputs(WideGate& gate, const Cover& cover, std::size_t most_inputs) {
  for (std::size_t next = 0; next < gate.inputs.size();) {
    const Literal input = gate.inputs[next];
    const std::optional<WideGate> inner = cover.readers(input.signal()) == 1
                                              ? as_wide_gate(cover.cell(input.signal()))
                                              : std::nullopt;
    const bool flips = inner && inner->inverted != input.negated();
    if (!inner || inner->shape != gate.shape || (flips && gate.shape == Shape::chain) ||
        gate.inputs.size() + inner->inputs.size() > most_inputs + 1) {
      ++next;
      continue;
    }
    gate.inverted = gate.inverted != flips;
    gate.inputs.insert(gate.inputs.end(), inner->inputs.begin(), inner->inputs.end());
    gate.inputs[next] = gate.inputs.back();
    gate.inputs.pop_back();
  }
}

Cell cell_of(const WideGate& gate) {
  Cell cell{gate.shape};
  for (const Literal input : gate.inputs) {
    cell.pins.push_back({input, and_link});
  }
  if (gate.inverted) {
    complement(cell);
  }
  cell.price = price_of(cell, false);
  return cell;
}

}  // namespace

void widen_cells(Cover& cover, const Settings& settings) {
  // The terms of a folded parity add up to three times its pins. The fixed bounds keep time linear.
  const auto most_parity =
      static_cast<std::size_t>(std::min<std::int64_t>(settings.capacity / 4, 256));
  const auto most_and =
      static_cast<std::size_t>(std::min<std::int64_t>(settings.capacity - 1, 4096));
  cover.plan_deadlines();
  for (const Node node : cover.order()) {
    cover.retime(node);
    std::optional<WideGate> gate = as_wide_gate(cover.cell(node));
    if (!gate) {
      continue;
    }
    take_in_inputs(*gate, cover, gate->shape == Shape::parity ? most_parity : most_and);
    if (gate->inputs.size() == cover.cell(node).pins.size()) {
      continue;
    }
    const Cell cell = cell_of(*gate);
    const float freed = cover.release(node);
    const float cost = cover.cost(cell.price) + cover.revival(cell, freed);
    cover.restore();
    if (cost < freed && cover.layer_of(cell) <= cover.deadline(node)) {
      cover.set(node, cell);
    }
  }
}

}  // namespace relucc::mapping
