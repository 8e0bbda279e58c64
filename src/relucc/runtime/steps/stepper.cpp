// A tile keeps its streams' state in its own slots from step to step. Only at the end of a *round*
// of steps does the state come back into rows, so that a long run can report and be interrupted.

#include "relucc/runtime/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>
#include <variant>

#include "relucc/core/progress.hpp"
#include "relucc/core/registers.hpp"
#include "relucc/runtime/back_ends.hpp"
#include "relucc/runtime/steps/step_views.hpp"

namespace relucc {
// Named, since Stepper::State has members of these types.
namespace stepping {

/// Rounds start short, and lengthen until moving the state in and out is a small part of one.
class RoundLength {
 public:
  [[nodiscard]] std::size_t start(std::size_t steps_left) {
    began_ = Clock::now();
    is_full_ = steps_left >= steps_;
    return std::min(steps_, steps_left);
  }
  void finish() {
    constexpr std::chrono::milliseconds long_enough(250);
    steps_ *= is_full_ && Clock::now() - began_ < long_enough ? 4 : 1;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t steps_ = 16;
  bool is_full_ = false;
  Clock::time_point began_;
};

/// All that changes as streams run. Value is std::uint8_t if everything is a bit, or else double.
template <typename Value>
struct Streams {
  std::vector<Value> states;
  std::vector<Value> outputs;
  std::vector<std::uint64_t> steps;
  std::vector<std::uint8_t> is_running;
  RoundLength round_length = {};
};

/// The streams of one tile, with room for its outputs and its next states.
template <typename Value>
struct TileRows {
  std::size_t first;
  std::size_t samples;
  std::vector<Value> outputs;
  std::vector<Value> states;
};

/// Some steps of a run, and where the outputs of the whole run go.
template <typename Output>
struct Round {
  const Sequences& inputs;
  std::span<Output> outputs;
  std::size_t first_step = 0;
  std::size_t end_step = 0;
};

}  // namespace stepping

using stepping::Round, stepping::Streams, stepping::TileRows;

class Stepper::State {
 public:
  State(const Network& cell, const RunOptions& run_options)
      : back_ends(std::make_shared<BackEnds>(cell, EvaluatorOptions{},
                                             column_count(registers_of(cell.inputs)))),
        input_rules(plain_inputs(cell.inputs), cell.restores),
        state_rules(registers_of(cell.inputs), cell.restores),
        output_ports(cell.outputs.begin(),
                     cell.outputs.begin() + std::ssize(plain_outputs(cell.inputs, cell.outputs))),
        output_columns(column_count(output_ports)),
        reset(reset_columns(cell.inputs)) {
    set_options(run_options);
  }

  /// Leaves no streams.
  void set_options(const RunOptions& run_options) {
    options = run_options;
    stop_columns = 0;
    if (back_ends->gives_bits(options.inputs)) {
      streams = Streams<std::uint8_t>{};
    } else {
      streams = Streams<double>{};
    }
  }

  template <typename Value>
  void start(Streams<Value>& held, const Batch& states) const {
    state_rules.check_shape(states);
    const std::size_t columns = state_rules.columns();
    Streams<Value> fresh{std::vector<Value>(states.samples * columns),
                         std::vector<Value>(states.samples * output_columns),
                         std::vector<std::uint64_t>(states.samples),
                         std::vector<std::uint8_t>(states.samples, 1)};
    std::vector<double> row(columns);
    for (std::size_t stream = 0; stream < states.samples; ++stream) {
      Value* const kept = fresh.states.data() + stream * columns;
      if (stream == 0 || states.sample_stride != 0) {
        read_state(states, stream, row);
        std::ranges::copy(row, kept);
      } else {
        std::copy_n(fresh.states.data(), columns, kept);
      }
    }
    held = std::move(fresh);
  }

  template <typename Value, typename Output>
  std::size_t run(Streams<Value>& held, const Sequences& inputs, std::span<Output> outputs) const {
    const std::size_t count = held.steps.size();
    check_shapes(count, inputs, outputs.size());
    Streams<Value> next = held;
    for (Round<Output> round{inputs, outputs}; round.end_step < inputs.count;) {
      if (outputs.empty() && std::ranges::count(next.is_running, 1) == 0) {
        break;
      }
      round.first_step = round.end_step;
      round.end_step += next.round_length.start(inputs.count - round.first_step);
      if (round.first_step != 0) {
        report_progress("stepping", round.first_step, inputs.count);
      }
      const Workload load{count, round.end_step - round.first_step, may_leave_types(round), false,
                          options};
      back_ends->share(load, [&](Tile& tile, std::size_t first, std::size_t samples) {
        run_tile(tile, next, round, first, samples);
      });
      next.round_length.finish();
      if (std::is_floating_point_v<Value> &&
          !std::ranges::all_of(next.states, [](Value value) { return std::isfinite(value); })) {
        throw InputError("the state overflows float64");
      }
    }
    std::size_t taken = 0;
    for (std::size_t stream = 0; stream < count; ++stream) {
      taken = std::max<std::size_t>(taken, next.steps[stream] - held.steps[stream]);
    }
    held = std::move(next);
    return taken;
  }

  RunOptions options;
  std::shared_ptr<const BackEnds> back_ends;
  InputRules input_rules;
  InputRules state_rules;
  std::vector<Port> output_ports;
  std::size_t output_columns;
  std::vector<double> reset;
  std::variant<Streams<double>, Streams<std::uint8_t>> streams;
  /// The columns of the port that stops a stream.
  std::size_t stop_first = 0;
  std::size_t stop_columns = 0;

 private:
  /// A state that the cell would restore is restored here, as it may have to fit bytes.
  void read_state(const Batch& states, std::size_t stream, std::span<double> row) const {
    state_rules.read(states, stream, options.inputs, row);
    if (options.inputs == InputHandling::checked) {
      state_rules.restore(row);
    }
  }

  void check_shapes(std::size_t count, const Sequences& inputs, std::size_t room) const {
    if (inputs.first.samples != count) {
      throw InputError(fmt::format("the inputs are for {} streams, but the state is for {}",
                                   inputs.first.samples, count));
    }
    input_rules.check_shape(inputs.first);
    const std::size_t step_values = count * output_columns;
    if (room != 0 &&
        (step_values == 0 || room % step_values != 0 || room / step_values != inputs.count)) {
      throw InputError(fmt::format("the outputs have room for {} values, not for [{}, {}, {}]",
                                   room, count, inputs.count, output_columns));
    }
  }

  template <typename Output>
  [[nodiscard]] bool may_leave_types(const Round<Output>& round) const {
    const std::size_t end = round.inputs.stride == 0 ? round.first_step + 1 : round.end_step;
    for (std::size_t step = round.first_step; step < end; ++step) {
      if (input_rules.may_leave_types(inputs_at(round.inputs, step), options.inputs)) {
        return true;
      }
    }
    return false;
  }

  template <typename Value, typename Output>
  void run_tile(Tile& tile, Streams<Value>& all, const Round<Output>& round, std::size_t first,
                std::size_t samples) const {
    const auto is_running = std::span(all.is_running).subspan(first, samples);
    TileRows<Value> rows{first, samples, std::vector<Value>(samples * output_columns),
                         std::vector<Value>(samples * state_rules.columns())};
    // The state is valid, unless the cell is uncertified or takes real inputs; it then stays as is.
    tile.load(input_rules.columns(), row_major(all.states, all.steps.size()), first, samples,
              state_rules, InputHandling::real);
    std::size_t step = round.first_step;
    if constexpr (std::is_same_v<Output, std::uint8_t>) {
      step = stop_columns == 0 ? run_quickly(tile, round, first, samples) : step;
      for (std::uint64_t& taken : std::span(all.steps).subspan(first, samples)) {
        taken += step - round.first_step;
      }
    }
    for (; step < round.end_step && std::ranges::find(is_running, 1) != is_running.end(); ++step) {
      load_inputs(tile, round.inputs, step, first, samples);
      tile.execute();
      take_results(tile, rows, all, round, step);
      tile.feed_back(input_rules.columns(), state_rules.columns());
    }
    for (std::size_t stream = first; !round.outputs.empty() && stream < first + samples; ++stream) {
      for (std::size_t later = step; later < round.end_step; ++later) {
        give(all.outputs.data() + stream * output_columns, round, stream, later);
      }
    }
  }

  /// The steps of a round before its last, for as long as the tile has a quick way through them.
  /// Returns the first that is left.
  std::size_t run_quickly(Tile& tile, const Round<std::uint8_t>& round, std::size_t first,
                          std::size_t samples) const {
    const Sequences& inputs = round.inputs;
    const std::size_t most_steps = 256 / (input_rules.columns() + output_columns + 1) + 1;
    std::size_t step = round.first_step;
    while (step + 1 < round.end_step) {
      const Sequences some{some_rows(inputs_at(inputs, step), first, samples),
                           std::min(most_steps, round.end_step - 1 - step), inputs.stride};
      std::uint8_t* const outputs =
          round.outputs.empty() ? nullptr
                                : &round.outputs[(first * inputs.count + step) * output_columns];
      if (!tile.run_steps(some, outputs, inputs.count * output_columns)) {
        break;
      }
      step += some.count;
    }
    return step;
  }

  /// Gives out a step's outputs, and keeps the state of each stream that stops or whose round ends.
  template <typename Value, typename Output>
  void take_results(Tile& tile, TileRows<Value>& rows, Streams<Value>& all,
                    const Round<Output>& round, std::size_t step) const {
    const std::size_t columns = state_rules.columns();
    tile.store(0, output_columns, rows.outputs.data());
    bool has_states = false;
    for (std::size_t sample = 0; sample < rows.samples; ++sample) {
      const std::size_t stream = rows.first + sample;
      Value* const kept = all.outputs.data() + stream * output_columns;
      if (all.is_running[stream] == 0) {
        give(kept, round, stream, step);
        continue;
      }
      const Value* const row = rows.outputs.data() + sample * output_columns;
      give(row, round, stream, step);
      ++all.steps[stream];
      const bool stops = std::any_of(row + stop_first, row + stop_first + stop_columns,
                                     [](Value value) { return value != 0; });
      if (stops || step + 1 == round.end_step) {
        if (!std::exchange(has_states, true)) {
          tile.store(output_columns, columns, rows.states.data());
        }
        std::copy_n(rows.states.data() + sample * columns, columns,
                    all.states.data() + stream * columns);
        std::copy_n(row, output_columns, kept);
        all.is_running[stream] = stops ? 0 : 1;
      }
    }
  }

  void load_inputs(Tile& tile, const Sequences& inputs, std::size_t step, std::size_t first,
                   std::size_t samples) const {
    try {
      tile.load(0, inputs_at(inputs, step), first, samples, input_rules, options.inputs);
    } catch (const SampleError& error) {
      throw SampleError(error.row() * inputs.count + step, error.cause());
    }
  }

  template <typename Value, typename Output>
  void give(const Value* row, const Round<Output>& round, std::size_t stream,
            std::size_t step) const {
    if (!round.outputs.empty()) {
      std::copy_n(row, output_columns,
                  round.outputs.data() + (stream * round.inputs.count + step) * output_columns);
    }
  }
};

Stepper::Stepper(const Network& cell, const RunOptions& options)
    : state_(std::make_unique<State>(cell, options)) {
  reset();
}

Stepper::Stepper(const Stepper& same_cell, const RunOptions& options)
    : state_(std::make_unique<State>(*same_cell.state_)) {
  state_->set_options(options);
  reset();
}

Stepper::Stepper(Stepper&& other) noexcept = default;
Stepper& Stepper::operator=(Stepper&& other) noexcept = default;
Stepper::~Stepper() = default;

std::size_t Stepper::input_columns() const { return state_->input_rules.columns(); }

std::size_t Stepper::output_columns() const { return state_->output_columns; }

std::size_t Stepper::state_columns() const { return state_->state_rules.columns(); }

std::size_t Stepper::streams() const {
  return std::visit([](const auto& all) { return all.steps.size(); }, state_->streams);
}

bool Stepper::gives_bits() const { return state_->back_ends->gives_bits(state_->options.inputs); }

void Stepper::reset(std::size_t streams) {
  set_state(repeated(row_major(state_->reset, 1), streams));
}

void Stepper::set_state(const Batch& states) {
  std::visit([&](auto& all) { state_->start(all, states); }, state_->streams);
}

std::vector<double> Stepper::state() const {
  return std::visit(
      [](const auto& all) { return std::vector<double>(all.states.begin(), all.states.end()); },
      state_->streams);
}

std::vector<double> Stepper::outputs() const {
  return std::visit(
      [](const auto& all) { return std::vector<double>(all.outputs.begin(), all.outputs.end()); },
      state_->streams);
}

std::uint64_t Stepper::steps(std::size_t stream) const {
  return std::visit([&](const auto& all) { return all.steps.at(stream); }, state_->streams);
}

void Stepper::stop_at(std::string_view port) {
  const std::vector<Port>& ports = state_->output_ports;
  const auto found = port.empty() ? ports.end() : std::ranges::find(ports, port, &Port::name);
  if (found == ports.end() && !port.empty()) {
    throw InputError(
        fmt::format("no output is named {}, so it cannot stop the run", in_quotes(port)));
  }
  state_->stop_first = column_count(std::span(ports.begin(), found));
  state_->stop_columns = found == ports.end() ? 0 : found->type.columns();
  std::visit([](auto& all) { std::ranges::fill(all.is_running, 1); }, state_->streams);
}

std::size_t Stepper::running() const {
  return static_cast<std::size_t>(std::visit(
      [](const auto& all) { return std::ranges::count(all.is_running, 1); }, state_->streams));
}

std::vector<double> Stepper::step(std::span<const double> inputs) {
  run({row_major(inputs, streams())});
  return outputs();
}

std::size_t Stepper::run(const Sequences& inputs, std::span<double> outputs) {
  return std::visit([&](auto& all) { return state_->run(all, inputs, outputs); }, state_->streams);
}

std::size_t Stepper::run(const Sequences& inputs, std::span<std::uint8_t> outputs) {
  if (!gives_bits()) {
    throw InputError("the outputs are not certain to be bits, so they need float64");
  }
  return state_->run(std::get<Streams<std::uint8_t>>(state_->streams), inputs, outputs);
}

}  // namespace relucc
