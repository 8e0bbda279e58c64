#include "runtime/random_network.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <string>

#include "relucc/runtime/native/machine_code.hpp"
#include "relucc/runtime/planes/plane_tile.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

class NetworkMaker {
 public:
  NetworkMaker(std::uint64_t seed, const NetworkShape& shape) : random_(seed), shape_(shape) {}

  NetworkCase make() && {
    made_.network.inputs = shape_.inputs;
    made_.network.certified = true;
    for (const Range& range : column_ranges(shape_.inputs)) {
      const auto count = static_cast<std::size_t>((range.high - range.low) / range.step()) + 1;
      for (double& value : values_.emplace_back(shape_.samples)) {
        value = range.low + range.step() * static_cast<double>(below(count));
      }
    }
    const std::size_t inputs = values_.size();
    for (std::size_t neuron = 0; neuron < shape_.neurons; ++neuron) {
      if (shape_.wide_every != 0 && below(shape_.wide_every) == 0) {
        add_wide_neuron();
      } else {
        add_neuron(random_form());
      }
    }
    add_outputs();
    for (std::size_t sample = 0; sample < shape_.samples; ++sample) {
      for (std::size_t column = 0; column < inputs; ++column) {
        made_.inputs.push_back(values_[column][sample]);
      }
      const auto outputs = plain_outputs(made_.network, std::span(made_.inputs).last(inputs));
      made_.outputs.insert(made_.outputs.end(), outputs.begin(), outputs.end());
    }
    return std::move(made_);
  }

 private:
  struct Form {
    std::vector<Term> terms;
    double bias = 0;
  };

  std::size_t below(std::size_t count) { return random_() % count; }

  [[nodiscard]] std::vector<double> sums(const Form& form) const {
    std::vector<double> result(shape_.samples, form.bias);
    for (const Term& term : form.terms) {
      for (std::size_t sample = 0; sample < result.size(); ++sample) {
        result[sample] += term.weight * values_[term.source][sample];
      }
    }
    return result;
  }

  /// Centred, so that the ReLU matters, and one short of the limit.
  Form random_form() {
    Form form;
    const std::size_t length = below(4) == 0 ? below(41) : below(10);
    const std::size_t largest = length > 9 ? 1 : 5;
    while (!values_.empty() && form.terms.size() < length) {
      form.terms.push_back(
          {static_cast<std::uint32_t>(below(values_.size())),
           static_cast<double>(below(2 * largest + 1)) - static_cast<double>(largest)});
    }
    while (true) {
      const auto [low, high] = std::ranges::minmax(sums(form));
      if (high - low <= 2 * (shape_.limit - 3) && std::abs(high + low) <= 2 * (shape_.limit - 3)) {
        form.bias = static_cast<double>(below(3)) - 1 - std::floor((low + high) / 2);
        return form;
      }
      form.terms.pop_back();
    }
  }

  std::vector<double> add_row(const Form& form) {
    std::vector<double> row = sums(form);
    Range claim{std::ranges::min(row), std::ranges::max(row), 0};
    for (const double sum : row) {
      claim.exponent = std::min(claim.exponent, grid_exponent(sum));
    }
    made_.network.rows.append(form.terms, form.bias);
    made_.network.claims.push_back(claim);
    return row;
  }

  std::uint32_t add_neuron(const Form& form) {
    for (double& value : values_.emplace_back(add_row(form))) {
      value = std::max(value, 0.0);
    }
    return static_cast<std::uint32_t>(values_.size() - 1);
  }

  /// Its value is too large for most rows to read, so a second neuron brings it back to a byte.
  void add_wide_neuron() {
    Form form = random_form();
    const double scale = below(2) == 0 ? 2 : 203;
    for (Term& term : form.terms) {
      term.weight *= scale;
    }
    form.bias *= scale;
    const std::uint32_t wide = add_neuron(form);
    add_neuron({{{wide, 1}, {add_neuron({{{wide, 1}}, -100}), -1}}, -50});
  }

  void add_outputs() {
    std::vector<Form> forms;
    for (std::size_t output = 0; output < shape_.outputs; ++output) {
      Form form = random_form();
      if (shape_.bit_outputs) {
        // Whether a whole number t is positive: relu(t) - relu(t - 1).
        form = {{{add_neuron(form), 1}, {add_neuron({form.terms, form.bias - 1}), -1}}, 0};
      }
      forms.push_back(form);
    }
    for (const Form& form : forms) {
      add_row(form);
      made_.network.outputs.push_back(
          {"o" + std::to_string(made_.network.outputs.size()),
           shape_.bit_outputs ? Type::bit() : Type::num(-shape_.limit, shape_.limit, 2)});
    }
  }

  std::mt19937_64 random_;
  const NetworkShape& shape_;
  NetworkCase made_;
  std::vector<std::vector<double>> values_;  // by value, then by sample
};

}  // namespace

NetworkCase random_network(std::uint64_t seed, const NetworkShape& shape) {
  return NetworkMaker(seed, shape).make();
}

Network echo_network(const std::vector<Port>& inputs) {
  Network network{.inputs = inputs, .claims = column_ranges(inputs), .certified = true};
  for (const Port& port : inputs) {
    network.outputs.push_back({"out_" + port.name, port.type});
  }
  for (std::uint32_t column = 0; column < network.claims.size(); ++column) {
    network.rows.append(Affine::of(column));
  }
  return network;
}

std::vector<Engine> plane_engines() {
  std::vector<Engine> engines{Engine::interpreter};
  for (const Engine engine : {Engine::avx2, Engine::avx512}) {
    if (planes::can_run(engine == Engine::avx512)) {
      engines.push_back(engine);
    }
  }
  return engines;
}

std::vector<double> run_in_planes(const Network& network, std::span<const double> inputs,
                                  std::size_t samples) {
  const std::optional<PlaneProgram> program = make_plane_program(
      {network.rows, network.input_columns(), network.neuron_count()}, network.claims, 1 << 20);
  if (!program) {
    throw InternalError("the network cannot run in planes");
  }
  const InputRules rules(network);
  std::vector<double> outputs(samples * network.output_columns());
  const PlaneCode code = interpreted_code(*program, rules.columns(), 0);
  PlaneTile tile(code, samples);
  tile.load(0, row_major(inputs, samples), 0, samples, rules, InputHandling::checked);
  tile.execute();
  tile.store(0, network.output_columns(), outputs.data());
  return outputs;
}

}  // namespace relucc::testing
