// For z on a grid of step g:  r(z) = r(3z + g) - r(2z + g), and neither sum can be zero.
// If z is never negative:     r(z) = r(z + g) - g.

#include "relucc/passes/off_kink.hpp"

#include "relucc/core/progress.hpp"
#include "relucc/passes/editable.hpp"

namespace relucc {
namespace {

bool touches_kink(const Range& range) { return range.low <= 0 && range.high >= 0; }

double grid_step(const Range& range) { return range.magnitude() == 0 ? 1 : range.step(); }

/// The new weights come from the record, which no hash covers, so it must agree with the claims.
void check_readings(const EditableNetwork& network) {
  const Steps& steps = network.shell().record.steps;
  for (const std::uint32_t id : network.neurons()) {
    const Node& node = network[id];
    const Reading& reading = node.reading;
    const bool agrees = node.role == Role::copy
                            ? node.claim.low >= 0
                            : reading.step != no_step &&
                                  steps.kind[reading.step] == StepKind::relu && reading.scale > 0 &&
                                  mapped(steps.range[reading.step], reading.scale, 0) == node.claim;
    if (!agrees) {
      throw InputError("the network's record has been edited, and no longer fits its certificate");
    }
  }
}

/// The relu steps, r(slope · z + g), that stand for one old step.
struct Halves {
  std::uint32_t first = no_step;
  std::uint32_t second = no_step;
  double grid = 0;
};

Halves rewrite_step(StepRewriter& rewriter, std::uint32_t old_step) {
  const Range range = rewriter.old_steps().range[old_step];
  const std::uint32_t gate = rewriter.old_steps().gate[old_step];
  Steps& steps = rewriter.new_steps();
  const Affine form = rewriter.renumbered(rewriter.old_steps().form.form(old_step));
  const Affine z = Affine::of(steps.append(StepKind::sum, form, range, gate));
  Halves halves{.grid = grid_step(range)};
  const auto half = [&](double slope) {
    return steps.append(StepKind::relu, slope * z + halves.grid, mapped(range, slope, halves.grid),
                        gate);
  };
  Affine value;
  if (range.low == 0) {
    halves.first = half(1);
    value = Affine::of(halves.first) - halves.grid;
  } else {
    halves.first = half(3);
    halves.second = half(2);
    value = Affine::of(halves.first) - Affine::of(halves.second);
  }
  rewriter.replace(old_step, steps.append(StepKind::sum, value, rectified(range), gate));
  return halves;
}

/// For each node, the steps that replace its own; none for a copy. Restoration is left alone: its
/// sums are never zero on valid inputs, and the identities do not hold for noisy ones.
std::vector<Halves> rewrite_steps(EditableNetwork& network) {
  StepRewriter rewriter(network);
  const Steps& old = rewriter.old_steps();
  std::vector<std::uint32_t> moved;
  std::vector<bool> moves(old.size());
  for (const std::uint32_t id : network.neurons()) {
    const Node& node = network[id];
    if ((node.role == Role::logic || node.role == Role::decoy) &&
        touches_kink(old.range[node.reading.step])) {
      moves[node.reading.step] = true;
      moved.push_back(id);
    }
  }
  std::vector<Halves> of_step(old.size());
  for (std::uint32_t step = network.inputs(); step < old.size(); ++step) {
    if (moves[step]) {
      of_step[step] = rewrite_step(rewriter, step);
    } else {
      rewriter.copy(step);
    }
  }
  std::vector<Halves> of_node(network.size());
  for (const std::uint32_t id : moved) {
    of_node[id] = of_step[network[id].reading.step];
  }
  rewriter.finish();
  return of_node;
}

Node leaning(Node node, double slope, double offset, const Reading& reading) {
  node.row = slope * std::move(node.row) + offset;
  node.claim = mapped(node.claim, slope, offset);
  node.reading = reading;
  return node;
}

/// Moves one neuron, and returns the form that gives its old value.
Affine move_neuron(EditableNetwork& network, std::uint32_t id, const Halves& halves) {
  const Node old = network[id];
  const double scale = old.reading.scale;
  if (old.role == Role::copy && touches_kink(old.claim)) {
    const double grid = grid_step(old.claim);
    network[id] =
        leaning(old, 1, grid, {old.reading.step, scale, exact_sum(old.reading.offset, grid)});
    return Affine::of(id) - grid;
  }
  if (halves.first == no_step) {
    return Affine::of(id);
  }
  const double grid = exact_product(scale, halves.grid);
  if (halves.second == no_step) {
    network[id] = leaning(old, 1, grid, {halves.first, scale});
    return Affine::of(id) - grid;
  }
  network[id] = leaning(old, 3, grid, {halves.first, scale});
  return Affine::of(id) - Affine::of(network.add(leaning(old, 2, grid, {halves.second, scale})));
}

}  // namespace

Network move_off_kinks(const Network& network) {
  EditableNetwork editable(network);
  check_readings(editable);
  const std::vector<Halves> halves = rewrite_steps(editable);
  std::vector<Affine> old_values(editable.size());
  for (std::uint32_t id = editable.inputs(); id < old_values.size(); ++id) {
    report_turn("moving off kinks", id, old_values.size());
    editable[id].row = substitute(editable[id].row, [&](std::uint32_t source) {
      return editable.is_input(source) ? nullptr : &old_values[source];
    });
    if (editable.is_neuron(id)) {
      old_values[id] = move_neuron(editable, id, halves[id]);
    }
  }
  return editable.finish(editable.neurons_by_layer());
}

}  // namespace relucc
