#include "relucc/runtime/evaluator.hpp"

#include <fmt/format.h>

#include <string_view>

#include "relucc/runtime/back_ends.hpp"

namespace relucc {

SampleError::SampleError(std::size_t row, const std::string& cause)
    : InputError(fmt::format("row {}, {}", row, cause)), row_(row) {}

std::string SampleError::cause() const {
  const std::string_view message = what();
  return std::string(message.substr(message.find(", ") + 2));
}

class Evaluator::State {
 public:
  State(const Network& network, const EvaluatorOptions& options)
      : rules(network),
        output_columns(network.output_columns()),
        has_bit_ports(hold_only_bits(network.inputs) && hold_only_bits(network.outputs)),
        back_ends(network, options) {}

  template <typename Output>
  void run(const Batch& batch, std::span<Output> outputs, const RunOptions& options) const {
    rules.check_shape(batch);
    if (outputs.size() != batch.samples * output_columns) {
      throw InputError(fmt::format("the outputs have room for {} values, not for {} rows of {}",
                                   outputs.size(), batch.samples, output_columns));
    }
    const Workload load{.samples = batch.samples,
                        .may_leave_types = rules.may_leave_types(batch, options.inputs),
                        .options = options};
    back_ends.share(load, [&](Tile& tile, std::size_t first, std::size_t samples) {
      tile.load(0, batch, first, samples, rules, options.inputs);
      tile.execute();
      tile.store(0, output_columns, outputs.data() + first * output_columns);
    });
  }

  void run_packed(std::span<const std::uint8_t> inputs, std::span<std::uint8_t> outputs,
                  const RunOptions& options) const {
    if (!has_bit_ports) {
      throw InputError("only bits can be packed, and this network has a port that is a number");
    }
    const std::size_t bytes = (inputs.size() + outputs.size()) /
                              std::max<std::size_t>(rules.columns() + output_columns, 1);
    if (inputs.size() != rules.columns() * bytes || outputs.size() != output_columns * bytes) {
      throw InputError(fmt::format(
          "{} bytes of inputs and {} of outputs do not make {} and {} planes of one length",
          inputs.size(), outputs.size(), rules.columns(), output_columns));
    }
    const PackedBatch batch{inputs.data(), outputs.data(), output_columns, bytes};
    back_ends.share({.samples = 8 * bytes, .is_packed = true, .options = options},
                    [&](Tile& tile, std::size_t first, std::size_t samples) {
                      tile.run_packed(batch, first, samples, rules);
                    });
  }

  InputRules rules;
  std::size_t output_columns;
  bool has_bit_ports;
  BackEnds back_ends;
};

Evaluator::Evaluator(const Network& network, const EvaluatorOptions& options)
    : state_(std::make_shared<const State>(network, options)) {}

std::size_t Evaluator::input_columns() const { return state_->rules.columns(); }

std::size_t Evaluator::output_columns() const { return state_->output_columns; }

NumberFormat Evaluator::lanes() const { return state_->back_ends.lanes(); }

bool Evaluator::gives_bits(InputHandling inputs) const {
  return state_->back_ends.gives_bits(inputs);
}

void Evaluator::run(const Batch& inputs, std::span<double> outputs,
                    const RunOptions& options) const {
  state_->run(inputs, outputs, options);
}

void Evaluator::run(const Batch& inputs, std::span<std::uint8_t> outputs,
                    const RunOptions& options) const {
  if (!gives_bits(options.inputs)) {
    throw InputError("the outputs are not certain to be bits, so they need float64");
  }
  state_->run(inputs, outputs, options);
}

std::vector<double> Evaluator::run(std::span<const double> inputs, std::size_t samples,
                                   const RunOptions& options) const {
  std::vector<double> outputs(samples * output_columns());
  run(row_major(inputs, samples), outputs, options);
  return outputs;
}

void Evaluator::run_packed(std::span<const std::uint8_t> inputs, std::span<std::uint8_t> outputs,
                           const RunOptions& options) const {
  state_->run_packed(inputs, outputs, options);
}

std::vector<double> evaluate_values(const Network& network, std::span<const double> inputs,
                                    InputHandling handling) {
  const InputRules rules(network);
  const Batch batch = row_major(inputs, 1);
  rules.check_shape(batch);
  const Rows& rows = network.rows;
  std::vector<double> values(inputs.size() + rows.size());
  rules.read(batch, 0, handling, std::span(values).first(inputs.size()));
  const std::size_t neurons = network.neuron_count();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    double sum = rows.bias[row];
    for (std::uint64_t entry = rows.start[row]; entry < rows.start[row + 1]; ++entry) {
      sum += rows.weight[entry] * values[rows.source[entry]];
    }
    values[inputs.size() + row] = row < neurons && sum < 0 ? 0 : sum + 0.0;
  }
  return values;
}

}  // namespace relucc
