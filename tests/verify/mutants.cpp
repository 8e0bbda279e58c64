#include "verify/mutants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/packed.hpp"
#include "relucc/circuit/text.hpp"

namespace relucc::testing {
namespace {

/// Writes the rows anew from the steps, with a neuron for each relu step.
void follow_steps(Network& network) {
  Record& record = network.record;
  const Steps& steps = record.steps;
  network.rows = {};
  network.claims.clear();
  record.neurons.clear();
  std::vector<Affine> values;
  const auto add_row = [&](const Affine& row, const Range& claim) {
    network.rows.append(row);
    network.claims.push_back(claim);
  };
  const auto expanded = [&](const Affine& form) {
    Affine row(form.bias());
    for (const Term& term : form.terms()) {
      row.add(values[term.source], term.weight);
    }
    return row;
  };
  for (std::uint32_t step = 0, next = 0; step < steps.size(); ++step) {
    const Affine row = expanded(steps.form.form(step));
    values.push_back(steps.kind[step] == StepKind::sum ? row : Affine::of(next++));
    if (steps.kind[step] == StepKind::relu) {
      add_row(row, steps.range[step]);
      record.neurons.push_back({step});
    }
  }
  const std::vector<Range> types = column_ranges(network.outputs);
  for (std::size_t column = 0; column < types.size(); ++column) {
    add_row(expanded(record.outputs[column].form()), types[column]);
  }
}

class Mutator {
 public:
  Mutator(Pair& pair, std::uint64_t seed)
      : network_(pair.network), record_(network_.record), source_(pair.source), random_(seed) {}

  bool apply(Mutation mutation) {
    switch (mutation) {
      case Mutation::weight:
        return nudge_one(network_.rows.weight);
      case Mutation::bias:
        return nudge_one(network_.rows.bias);
      case Mutation::entry_source:
        return redirect(network_.rows, network_.input_columns(), network_.neuron_count());
      case Mutation::claim:
        return falsify_one(network_.claims);
      case Mutation::hint:
        return change_hint();
      case Mutation::step_and_rows:
        return change_step_and_rows();
      default:
        return change_gate(mutation == Mutation::gate_and_copy);
    }
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  double nudged(double value) {
    constexpr std::array changes{1.0, -1.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.25};
    const std::size_t choice = below(changes.size() + 3);
    return choice < changes.size() ? value + changes[choice]
                                   : value * std::array{0.0, -1.0, 2.0}[choice - changes.size()];
  }

  double wild(double value) {
    using Limits = std::numeric_limits<double>;
    constexpr std::array values{Limits::quiet_NaN(),
                                Limits::infinity(),
                                -Limits::infinity(),
                                Limits::denorm_min(),
                                1e300,
                                0.1};
    return below(4) == 0 ? values[below(values.size())] : nudged(value);
  }

  bool nudge_one(std::span<double> values) {
    if (!values.empty()) {
      double& value = values[below(values.size())];
      value = nudged(value);
    }
    return !values.empty();
  }

  /// Row r may read the first `first + min(r, most)` values.
  bool redirect(Rows& rows, std::size_t first, std::size_t most) {
    const std::size_t row = below(rows.size());
    if (rows.sources(row).empty()) {
      return false;
    }
    const std::size_t entry = rows.start[row] + below(rows.sources(row).size());
    rows.source[entry] = static_cast<std::uint32_t>(below(first + std::min(row, most)));
    return true;
  }

  bool falsify_one(std::span<Range> ranges) {
    if (ranges.empty()) {
      return false;
    }
    Range& range = ranges[below(ranges.size())];
    const std::size_t part = below(3);
    if (part == 0) {
      constexpr std::array exponents{std::numeric_limits<int>::min(), -2000, 2000,
                                     std::numeric_limits<int>::max()};
      range.exponent =
          below(4) == 0 ? exponents[below(exponents.size())] : static_cast<int>(below(5)) - 2;
    } else {
      double& end = part == 1 ? range.low : range.high;
      end = wild(end);
    }
    return true;
  }

  void falsify(Reading& reading) {
    const std::size_t part = below(4);
    if (part < 2) {
      reading.step = static_cast<std::uint32_t>(below(record_.steps.size() + 2)) - 1;
    } else {
      double& number = part == 2 ? reading.scale : reading.offset;
      number = wild(number);
    }
  }

  bool falsify_one(std::span<Reading> readings) {
    if (!readings.empty()) {
      falsify(readings[below(readings.size())]);
    }
    return !readings.empty();
  }

  bool change_label() {
    if (record_.wires.empty()) {
      return false;
    }
    WireRecord& label = record_.wires[below(record_.wires.size())];
    if (below(4) == 0) {
      (below(2) == 0 ? label.gate : label.column) = static_cast<std::uint32_t>(below(40));
    } else {
      falsify(label.value);
    }
    return true;
  }

  bool change_step() {
    Steps& steps = record_.steps;
    const std::size_t inputs = network_.input_columns();
    const std::size_t part = below(8);
    if (steps.size() <= inputs) {
      return false;
    }
    if (part == 0) {
      StepKind& kind = steps.kind[inputs + below(steps.size() - inputs)];
      kind = kind == StepKind::sum ? StepKind::relu : StepKind::sum;
      return true;
    }
    if (part == 1) {
      return redirect(steps.form, 0, steps.size());
    }
    return nudge_one(part < 5 ? steps.form.weight : std::span(steps.form.bias).subspan(inputs));
  }

  bool change_hint() {
    switch (below(7)) {
      case 0:
        return falsify_one(record_.neurons);
      case 1:
        return falsify_one(record_.outputs);
      case 2:
        return change_label();
      case 3:
        return change_step();
      case 4:
        record_.source.resize(below(record_.source.size() + 1));
        return true;
      default:
        return falsify_one(record_.steps.range);
    }
  }

  // Some steps also get a looser claim, so that the change is not always caught by a false one.
  bool change_step_and_rows() {
    if (!change_step()) {
      return false;
    }
    if (below(2) == 0) {
      for (Range& range : record_.steps.range) {
        range = range == bit_range ? range : Range{range.low - 2, range.high + 2, range.exponent};
      }
    }
    follow_steps(network_);
    return true;
  }

  /// Puts another word of the circuit's text, or another gate's name, in place of one.
  std::string respelt(std::string text) {
    const auto any_word = [&] {
      const std::size_t first = text.find_last_of(" \n", below(text.size())) + 1;
      return std::pair(first, text.find_first_of(" \n", first) - first);
    };
    const auto [first, length] = any_word();
    const auto [other, other_length] = any_word();
    const std::string_view gate = gate_definitions()[below(gate_definitions().size())].name;
    return text.replace(first, length,
                        below(2) == 0 ? std::string(gate) : text.substr(other, other_length));
  }

  bool change_gate(bool in_file_too) {
    const std::string text = print_circuit(source_);
    for (int attempt = 0; attempt < 200; ++attempt) {
      const std::string changed = respelt(text);
      try {
        Circuit circuit = parse_circuit(changed);
        if (changed != text && circuit.inputs() == source_.inputs() &&
            circuit.outputs() == source_.outputs()) {
          source_ = std::move(circuit);
          record_.source = in_file_too ? pack_circuit(flatten(source_)) : record_.source;
          return true;
        }
      } catch (const InputError&) {
        continue;
      }
    }
    return false;
  }

  Network& network_;
  Record& record_;
  Circuit& source_;
  std::mt19937_64 random_;
};

}  // namespace

Circuit gate_on_inputs(std::string_view words) {
  std::string gate;
  std::string type;
  int count = 0;
  std::istringstream(std::string(words)) >> gate >> type >> count;
  std::string text;
  for (int input = 0; input < count; ++input) {
    text += fmt::format("input x{} : {}\n", input, type);
    gate += fmt::format(" x{}", input);
  }
  return parse_circuit(fmt::format("{}y = {}\noutput y\n", text, gate));
}

Network stripped(const Network& network) {
  Network bare;
  bare.inputs = network.inputs;
  bare.outputs = network.outputs;
  bare.rows = network.rows;
  return bare;
}

bool mutate(Pair& pair, Mutation mutation, std::uint64_t seed) {
  return Mutator(pair, seed).apply(mutation);
}

Network with_stuck_step(Network network, std::uint32_t step, double value) {
  Rows& form = network.record.steps.form;
  std::ranges::fill(std::span(form.weight).subspan(form.start[step], form.sources(step).size()), 0);
  form.bias[step] = value;
  follow_steps(network);
  return network;
}

}  // namespace relucc::testing
