// The repaired Algorithm 1 sums Y_n · r(Σ_j g(u_j) - (d - 1)), where u_j = 2^(q+1) (x_j - X_nj) and
// the trapezoid g is 1 within 1/2 of zero and 0 from 3/2 outwards. Each bump here is
//
//     r(1 - Σ_j (r(u_j - 1/2) + r(-u_j - 1/2))),
//
// which is the same function of real x, in two neurons a coordinate instead of four. Its type is
// [0, 1] too, where interval arithmetic on the trapezoid's four terms would span the whole grid.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/grid.hpp"
#include "relucc/circuit/builder.hpp"
#include "relucc/core/lists.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

struct GridSample {
  std::vector<double> outputs;
  std::size_t row = 0;
};

using GridSamples = std::map<std::vector<double>, GridSample>;

std::string row_label(const SampleTable& samples, std::size_t row) {
  return row < samples.lines.size() ? fmt::format("line {}", samples.lines[row])
                                    : fmt::format("row {}", row);
}

[[noreturn]] void refuse_row(const SampleTable& samples, std::size_t row,
                             const std::string& cause) {
  if (row < samples.lines.size()) {
    throw InputError({samples.file, samples.lines[row]}, cause);
  }
  throw InputError(fmt::format("{}: {}", row_label(samples, row), cause));
}

GridSamples round_samples(const SampleTable& samples, int precision) {
  const std::size_t width = samples.inputs.size() + samples.outputs.size();
  GridSamples rounded;
  for (std::size_t row = 0; row < samples.values.size() / width; ++row) {
    std::vector<double> point;
    GridSample sample{.row = row};
    for (const double value : std::span(samples.values).subspan(row * width, width)) {
      if (!std::isfinite(value) || std::abs(value) > power_of_two(50 - precision)) {
        refuse_row(
            samples, row,
            fmt::format("{} is too large to hold exactly at precision {}", value, precision));
      }
      (point.size() < samples.inputs.size() ? point : sample.outputs)
          .push_back(round_to_grid(value, precision));
    }
    const GridSample& first = rounded.try_emplace(point, sample).first->second;
    if (first.outputs != sample.outputs) {
      refuse_row(samples, row,
                 fmt::format("on the grid, the input ({}) has the output ({}) here and ({}) on {}; "
                             "drop one of them, or raise the precision if their inputs differ",
                             fmt::join(point, ", "), fmt::join(sample.outputs, ", "),
                             fmt::join(first.outputs, ", "), row_label(samples, first.row)));
    }
  }
  return rounded;
}

// The paper's R_q, widened where the samples lie beyond it.
Type axis_type(const GridSamples& samples, std::size_t axis, int precision) {
  const Type paper_grid = Type::fixed(std::max(precision, 1));
  double low = round_to_grid(paper_grid.range().low, precision);
  double high = -low;
  for (const auto& [point, sample] : samples) {
    low = std::min(low, point[axis]);
    high = std::max(high, point[axis]);
  }
  return low == paper_grid.range().low && high == paper_grid.range().high
             ? paper_grid
             : Type::num(low, high, precision);
}

// Far from its sample, a bump sums a slope for each axis, which rises by 4 halves a grid step.
void check_slopes(const std::vector<Type>& axes, int precision) {
  double halves = 0;
  for (const Type& axis : axes) {
    halves += std::ldexp(axis.range().high - axis.range().low, precision + 2);
  }
  if (halves > power_of_two(53)) {
    throw InputError(
        fmt::format("interpolating these samples at precision {} needs more than the 53 bits of "
                    "float64; lower the precision",
                    precision));
  }
}

class Bumps {
 public:
  Bumps(CircuitBuilder& builder, std::vector<Wire> inputs, int precision)
      : builder_(&builder), inputs_(std::move(inputs)), scale_(power_of_two(precision + 1)) {}

  Wire at(std::span<const double> point) {
    std::vector<Wire> slopes;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      slopes.push_back(slope(axis, point[axis], scale_));
      slopes.push_back(slope(axis, point[axis], -scale_));
    }
    std::vector<double> weights(slopes.size(), -1);
    weights.push_back(1);
    return builder_->gate(GateKind::relu, {builder_->gate(GateKind::affine, slopes, weights)});
  }

 private:
  // r(scale · (x - centre) - 1/2), shared by the samples that have this coordinate.
  Wire slope(std::size_t axis, double centre, double scale) {
    const auto [entry, is_new] = slopes_.try_emplace({axis, centre, scale});
    if (is_new) {
      const Wire line =
          builder_->gate(GateKind::affine, {inputs_[axis]}, {scale, -scale * centre - 0.5});
      entry->second = builder_->gate(GateKind::relu, {line});
    }
    return entry->second;
  }

  CircuitBuilder* builder_;
  std::vector<Wire> inputs_;
  double scale_;
  std::map<std::tuple<std::size_t, double, double>, Wire> slopes_;
};

}  // namespace

Circuit interpolate(const SampleTable& samples, int precision) {
  check_precision(precision);
  const std::size_t width = samples.inputs.size() + samples.outputs.size();
  if (samples.inputs.empty() || samples.outputs.empty() || samples.values.empty() ||
      samples.values.size() % width != 0) {
    throw InputError("interpolation needs an input, an output, and one or more whole rows");
  }
  check_budget("interpolating these samples", 2 * static_cast<double>(samples.values.size()));
  const GridSamples rounded = round_samples(samples, precision);

  const std::vector<Type> axes = list_of(
      samples.inputs.size(), [&](std::size_t axis) { return axis_type(rounded, axis, precision); });
  check_slopes(axes, precision);

  CircuitBuilder builder;
  const auto input = [&](std::size_t axis) {
    return builder.input(samples.inputs[axis], axes[axis]);
  };
  Bumps bumps(builder, list_of(axes.size(), input), precision);
  std::vector<Wire> hits;
  std::vector<std::vector<double>> weights(samples.outputs.size());
  for (const auto& [point, sample] : rounded) {
    report_turn("generating", hits.size(), rounded.size());
    hits.push_back(bumps.at(point));
    builder.set_name(hits.back(), fmt::format("at_sample{}", sample.row));
    for (std::size_t output = 0; output < weights.size(); ++output) {
      weights[output].push_back(sample.outputs[output]);
    }
  }
  for (std::size_t output = 0; output < weights.size(); ++output) {
    weights[output].push_back(0);
    builder.output(samples.outputs[output], builder.gate(GateKind::affine, hits, weights[output]));
  }
  return std::move(builder).finish();
}

}  // namespace relucc
