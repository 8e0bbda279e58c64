#include "relucc/driver/approximate.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "relucc/algorithms/grid.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc {
namespace {

// The precision of a network from `tabulate`.
int grid_precision(const Network& network) {
  const int precision = network.inputs.empty() ? 0 : network.inputs[0].type.fraction();
  const auto is_axis = [&](const Port& port) { return port.type == Type::num(0, 1, precision); };
  if (network.inputs.empty() || !std::ranges::all_of(network.inputs, is_axis)) {
    throw InputError("the network's inputs are not the grid points of a unit cube");
  }
  return precision;
}

// Both ends of the diagonal, and then uniform points.
std::vector<double> probe_points(std::size_t points, std::size_t dimensions) {
  std::mt19937_64 random(points);
  std::vector<double> coordinates(points * dimensions);
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const std::size_t point = i / dimensions;
    coordinates[i] = point < 2 ? static_cast<double>(point)
                               : std::ldexp(static_cast<double>(random() >> 11U), -53);
  }
  return coordinates;
}

}  // namespace

ApproximationError measure_error(const Network& network, const RealFunction& function,
                                 std::size_t points) {
  const int precision = grid_precision(network);
  const std::size_t dimensions = network.inputs.size();
  const std::size_t outputs = network.output_columns();
  const std::vector<double> probes = probe_points(points, dimensions);
  const std::vector<double> computed =
      Evaluator(network).run(probes, points, {.inputs = InputHandling::round});

  ApproximationError error{.points = points};
  std::vector<double> rounded(dimensions);
  for (std::size_t probe = 0; probe < points; ++probe) {
    report_turn("measuring", probe, points);
    const auto point = std::span(probes).subspan(probe * dimensions, dimensions);
    std::ranges::transform(point, rounded.begin(),
                           [&](double x) { return round_to_grid(x, precision); });
    const std::vector<double> truth = checked_values(function, point, outputs);
    const std::vector<double> on_grid = checked_values(function, rounded, outputs);
    for (std::size_t output = 0; output < outputs; ++output) {
      const double target = round_to_grid(on_grid[output], precision);
      const double value = computed[probe * outputs + output];
      error.total = std::max(error.total, std::abs(truth[output] - value));
      error.discretisation = std::max(error.discretisation, std::abs(truth[output] - target));
      error.computation = std::max(error.computation, std::abs(target - value));
    }
  }
  return error;
}

Approximation approximate(const RealFunction& function, std::size_t dimensions, int precision,
                          const CompileOptions& options) {
  Approximation result{.circuit = tabulate(function, dimensions, precision)};
  result.network = compile(result.circuit, options);
  result.error = measure_error(result.network, function);
  return result;
}

}  // namespace relucc
