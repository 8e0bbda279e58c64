#include "relucc/network/imported/model.hpp"

#include <cmath>
#include <utility>

namespace relucc::imported {

std::uint32_t Model::append(std::span<const Term> terms, double bias, bool has_relu) {
  rows.append(terms, bias);
  rectified.push_back(has_relu);
  return static_cast<std::uint32_t>(values() - 1);
}

Model model_of(const Network& network) {
  Model model{.inputs = network.input_columns(), .rows = network.rows};
  model.rectified.assign(network.neuron_count(), true);
  while (model.rectified.size() < model.rows.size()) {
    model.outputs.push_back(static_cast<std::uint32_t>(model.inputs + model.rectified.size()));
    model.rectified.push_back(false);
  }
  return model;
}

Network network_of(const Model& model, std::vector<Port> inputs, std::vector<Port> outputs) {
  Network network{.inputs = std::move(inputs), .outputs = std::move(outputs)};
  const auto is_plain_sum = [&](std::size_t value) {
    return value >= model.inputs && !model.rectified[value - model.inputs];
  };
  std::vector<bool> is_read(model.values());
  for (const std::uint32_t source : model.rows.source) {
    is_read[source] = true;
  }
  std::vector<std::uint32_t> places(model.values());
  const auto append = [&](std::size_t row, double sign) {
    std::vector<Term> terms;
    for (std::size_t at = model.rows.start[row]; at < model.rows.start[row + 1]; ++at) {
      const std::uint32_t source = model.rows.source[at];
      terms.push_back({places[source], sign * model.rows.weight[at]});
      if (is_plain_sum(source)) {
        terms.push_back({places[source] + 1, -terms.back().weight});
      }
    }
    network.rows.append(terms, sign * model.rows.bias[row] + 0.0);
  };
  for (std::uint32_t value = 0; value < model.values(); ++value) {
    if (value < model.inputs) {
      places[value] = value;
    } else if (!is_plain_sum(value) || is_read[value]) {
      places[value] = static_cast<std::uint32_t>(model.inputs + network.rows.size());
      append(value - model.inputs, 1);
      if (is_plain_sum(value)) {
        append(value - model.inputs, -1);
      }
    }
  }
  for (const std::uint32_t output : model.outputs) {
    if (is_plain_sum(output)) {
      append(output - model.inputs, 1);
    } else {
      network.rows.append(Affine::of(places[output]));
    }
  }
  return network;
}

NumberFormat parse_float_format(std::string_view name) {
  using enum NumberFormat;
  for (const NumberFormat format : {bfloat16, float16, float32, float64}) {
    if (to_string(format) == name) {
      return format;
    }
  }
  throw InputError("rounding is bounded for bfloat16, float16, float32 and float64, not for " +
                   in_quotes(name));
}

bool fits(double value, NumberFormat format) {
  const FormatTraits& about = traits(format);
  const int grid = grid_exponent(value);
  return std::abs(value) <= about.highest && grid >= about.finest_exponent &&
         std::abs(value) < power_of_two(grid + about.precision);
}

}  // namespace relucc::imported
