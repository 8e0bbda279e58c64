#include "relucc/passes/restore.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "relucc/core/limits.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/network/assemble.hpp"
#include "relucc/network/prune.hpp"
#include "relucc/passes/editable.hpp"

namespace relucc {
namespace {

constexpr double digit_base = 16;

/// A value, both as a form over nodes and as a form over steps.
struct Signal {
  Affine nodes;
  Affine steps;
  Range range;
};

Signal scaled(const Signal& signal, double scale, double offset) {
  return {scale * signal.nodes + offset, scale * signal.steps + offset,
          mapped(signal.range, scale, offset)};
}

/// Builds the front of one input column.
class ColumnRestorer {
 public:
  ColumnRestorer(EditableNetwork& network, Steps& steps, std::uint32_t column)
      : network_(network),
        steps_(steps),
        input_{Affine::of(column), Affine::of(column), network.range(column)},
        gate_(steps.gate[column]) {}

  /// The restored value. Its form over steps is a single step.
  Signal restore() {
    const Range& range = input_.range;
    const double count = exact_sum(range.high, -range.low) / range.step() + 1;
    return count <= most_values_in_two_layers ? by_values() : by_digits(count);
  }

 private:
  Signal relu(const Signal& signal) {
    const std::uint32_t step = steps_.append(StepKind::relu, signal.steps, signal.range, gate_);
    const std::uint32_t node =
        network_.add({signal.nodes, signal.range, {step}, Role::restoration});
    return {Affine::of(node), Affine::of(step), rectified(signal.range)};
  }

  Signal total(std::span<const Signal> parts, const Range& range) {
    const Affine steps = sum(list_of(parts, &Signal::steps));
    return {sum(list_of(parts, &Signal::nodes)),
            Affine::of(steps_.append(StepKind::sum, steps, range, gate_)), range};
  }

  // r(1 - r(t)) is 1 for t <= 0 and 0 for t >= 1. Rounding is monotonic, so it cannot move a noisy
  // t across either bound, and the second ReLU leaves no trace of it.
  Signal is_not_positive(const Signal& t) { return relu(scaled(relu(t), -1, 1)); }

  /// Whether the input is at `value` or beyond it, in the direction of `sign`. Measured in quarter
  /// steps, it falls short by at most 1 if so, and by at least 3 if not.
  Signal reaches(double value, double sign) {
    const double quarters = 4 * sign / input_.range.step();
    return is_not_positive(
        scaled(input_, -quarters, exact_sum(exact_product(value, quarters), -1)));
  }

  /// A staircase. It starts from the value nearest zero, so that readers' sums grow no larger.
  Signal by_values() {
    const Range& range = input_.range;
    const double start = std::clamp(0.0, range.low, range.high);
    std::vector<Signal> parts{{start, start, {}}};
    for (const double sign : {1.0, -1.0}) {
      const double stride = sign * range.step();
      for (int count = 1; range.contains(exact_sum(start, count * stride)); ++count) {
        parts.push_back(scaled(reaches(start + count * stride, sign), stride, 0));
      }
    }
    return total(parts, range);
  }

  /// A staircase for each digit of (x - low) / step, from the top. What remains is kept as
  /// 4 · remainder + 1, which noise cannot make negative.
  Signal by_digits(double count) {
    const Range& range = input_.range;
    double unit = 1;
    while (unit * digit_base < count) {
      unit *= digit_base;
    }
    const double quarters = 4 / range.step();
    Signal rest = relu(scaled(input_, quarters, exact_sum(-range.low * quarters, 1)));
    std::vector<Signal> parts{{range.low, range.low, {}}};
    for (bool top = true; unit >= 1; top = false) {
      std::vector<Signal> next{rest};
      for (int digit = 1; digit * unit < count; ++digit) {
        const Signal bit = top ? reaches(exact_sum(range.low, digit * unit * range.step()), 1)
                               : is_not_positive(scaled(rest, -1, 4 * digit * unit));
        parts.push_back(scaled(bit, unit * range.step(), 0));
        next.push_back(scaled(bit, -4 * unit, 0));
      }
      rest = total(next, {1, exact_sum(4 * unit, -3), 0});
      count = unit;
      unit /= digit_base;
    }
    return total(parts, range);
  }

  EditableNetwork& network_;
  Steps& steps_;
  Signal input_;
  std::uint32_t gate_;
};

void check_restored_size(const Network& network) {
  std::vector<double> stairs;
  double neurons = static_cast<double>(network.neuron_count());
  for (const Range& range : column_ranges(network.inputs)) {
    const double count = (range.high - range.low) / range.step();
    stairs.push_back(count < most_values_in_two_layers ? count : 4 * std::log2(count) + 16);
    neurons += 2 * stairs.back();
  }
  double weights = neurons;
  for (const std::uint32_t source : network.rows.source) {
    weights += source < stairs.size() ? stairs[source] : 1;
  }
  if (neurons > limits::neurons || weights > limits::weights) {
    throw InputError(fmt::format(
        "restoring the inputs would need about {:.0f} neurons and {:.0f} weights, and the limits "
        "are {} and {}",
        neurons, weights, limits::neurons, limits::weights));
  }
}

/// Adds a neuron that copies a staircase, and returns the form that reads it: the staircase itself
/// where that is short, or where the format has no room for the copy.
Affine add_copy(EditableNetwork& network, const Signal& value, NumberFormat format) {
  const double shift = std::max(0.0, -value.range.low);
  const Node copy{value.nodes + shift,
                  mapped(value.range, 1, shift),
                  {value.steps.terms()[0].source, 1, shift},
                  Role::copy};
  return value.nodes.terms().size() > 2 && network.is_exact(copy.row, copy.claim, {{format}})
             ? Affine::of(network.add(copy)) - shift
             : value.nodes;
}

Affine over_front(const Affine& row, std::span<const Affine> columns) {
  return substitute(row, [&](std::uint32_t source) {
    return source < columns.size() ? &columns[source] : nullptr;
  });
}

/// Rows past the first layer have time to wait for the copies.
void read_front(EditableNetwork& network, std::uint32_t id, std::span<const Affine> staircases,
                std::span<const Affine> copies, NumberFormat format) {
  Node& node = network[id];
  Affine row = over_front(node.row, node.layer > 1 ? copies : staircases);
  node.row = network.is_exact(row, node.claim, {{format}}) ? std::move(row)
                                                           : over_front(node.row, staircases);
}

Network with_front(const Network& network, NumberFormat format) {
  EditableNetwork editable(network);
  const std::uint32_t size = editable.size();
  StepRewriter rewriter(editable);
  std::vector<Affine> staircases;
  std::vector<Affine> copies;
  for (std::uint32_t column = 0; column < editable.inputs(); ++column) {
    report_turn("restoring inputs", column, editable.inputs());
    try {
      Signal value = ColumnRestorer(editable, rewriter.new_steps(), column).restore();
      rewriter.replace(column, value.steps.terms()[0].source);
      copies.push_back(add_copy(editable, value, format));
      staircases.push_back(std::move(value.nodes));
    } catch (const InexactError&) {
      throw FormatError(editable.gate_of(column));
    }
  }
  for (std::uint32_t step = editable.inputs(); step < rewriter.old_steps().size(); ++step) {
    rewriter.copy(step);
  }
  rewriter.finish();

  for (std::uint32_t id = editable.size(); id-- > editable.inputs();) {
    report_turn("restoring inputs", editable.size() - id, editable.size());
    try {
      if (id < size) {
        read_front(editable, id, staircases, copies, format);
      }
    } catch (const InexactError&) {
      throw FormatError(editable.gate_of(id));
    }
    if (!editable.is_exact(editable[id].row, editable[id].claim, {{format}})) {
      throw FormatError(editable.gate_of(id));
    }
  }
  std::vector<std::uint32_t> order = editable.neurons();
  std::ranges::stable_partition(order, [&](std::uint32_t node) { return node >= size; });
  editable.shell().restores = true;
  return editable.finish(order);
}

}  // namespace

Network restore_inputs(const Network& network, NumberFormat format) {
  if (!network.certified || (network.record.empty() && !network.inputs.empty())) {
    throw InputError("only a network fresh from the compiler can be made to restore its inputs");
  }
  check_restored_size(network);
  Network restored = with_front(network, format);
  drop_unread_copies(restored);
  return restored;
}

}  // namespace relucc
