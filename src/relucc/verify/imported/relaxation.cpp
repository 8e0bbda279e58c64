// Ranges come from zonotopes, which are carried forward. A demand is then bounded backward, one row
// at a time, down to a linear function of the variables. Its least on the diagram is a shortest
// path.

#include "relucc/verify/imported/relaxation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/verify/bounds/rounding.hpp"
#include "relucc/verify/deadline.hpp"
#include "relucc/verify/imported/problem.hpp"

namespace relucc::imported {
namespace {

/// Symbols for ReLUs, past which a ReLU's distance goes into the radius.
constexpr std::size_t most_relu_symbols = 256;
/// A larger diagram costs more than it saves, if every neuron is bounded on it.
constexpr std::size_t most_narrowing_nodes = 2048;
constexpr int most_tilts = 5;
/// Two variables cancel if no more than this share of their coefficients is left.
constexpr double most_left_by_tie = 0.15;
constexpr std::size_t most_coefficients = std::size_t{1} << 27U;

std::size_t in_whole_steps(std::size_t count) {
  return (count + list_step - 1) / list_step * list_step;
}

/// An odd number of steps, so that the values' coefficients spread over the cache.
std::size_t stride_for(const Model& model) {
  const auto relus = static_cast<std::size_t>(std::ranges::count(model.rectified, true));
  const std::size_t stride =
      in_whole_steps(model.inputs + std::min(relus, most_relu_symbols)) | list_step;
  if (stride * model.values() > most_coefficients) {
    throw verification::OutOfReach("the model has too many neurons to bound");
  }
  return stride;
}

}  // namespace

Relaxation::Relaxation(const Model& model)
    : model_(model),
      extents_(model),
      forms_(model.values()),
      stride_(stride_for(model)),
      coefficients_(model.values() * stride_),
      widths_(model.values()),
      lines_(model.rows.size()),
      sizes_(model.rows.size()),
      slopes_(model.inputs),
      relaxed_(model.values()) {}

std::size_t Relaxation::symbol_of(std::uint32_t variable) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(open_, variable) - open_.begin());
}

std::span<double> Relaxation::coefficients(std::size_t value, std::size_t count) {
  double* const first = coefficients_.data() + value * stride_;
  if (std::size_t& width = widths_[value]; width < count) {
    std::fill(first + width, first + in_whole_steps(count), 0);
    width = in_whole_steps(count);
  }
  return {first, widths_[value]};
}

bool Relaxation::enter(const Diagram& inputs, const Cube& cube) {
  inputs_ = &inputs;
  cube_ = &cube;
  open_.clear();
  extents_.start();
  for (std::uint32_t variable = 0; variable < model_.inputs; ++variable) {
    const std::uint8_t bit = cube.bits()[variable];
    forms_.set(variable, {bit < Cube::open ? bit : 0.5, 0, bit == 0 ? 0.0 : 1.0});
    widths_[variable] = 0;
    if (bit == Cube::open) {
      open_.push_back(variable);
      coefficients(variable, open_.size())[open_.size() - 1] = 0.5;
    } else if (bit != Cube::tied) {
      extents_.fix_input(variable, bit);
    }
  }
  for (const Cube::Tie& tie : cube.ties()) {
    const std::size_t symbol = symbol_of(tie.leader);
    coefficients(tie.follower, symbol + 1)[symbol] = tie.is_opposite ? -0.5 : 0.5;
  }
  symbols_ = open_.size();
  for (std::size_t row = 0; row < model_.rows.size(); ++row) {
    if (!relax_row(row)) {
      return false;
    }
  }
  return true;
}

bool Relaxation::relax_row(std::size_t row) {
  const std::size_t value = model_.inputs + row;
  const LiveRow live = extents_.gather(row);
  const double bias = model_.rows.bias[row];
  Triple form = forms_.weighed(extents_.terms_of(row));
  if (!(form.size + live.size < Extents::largest)) {
    return false;
  }
  // This is enough for the rounding here, and for that of reading bounds off the form.
  form.reach += 16 * extents_.slop() * (form.size + std::abs(bias)) + Extents::dust;
  form.middle += bias;
  if (!extents_.repeats_sources(row)) {
    common_width_ = most_of<std::size_t>(live.terms.sources, [&](auto at) { return widths_[at]; });
    for (const std::uint32_t source : live.terms.sources) {
      coefficients(source, common_width_);
    }
  }
  widths_[value] = common_width_;
  const double spread =
      form.reach + sum_lists(live.terms, coefficients_.data(), stride_, common_width_, value);
  form.size = (std::abs(form.middle) + spread) * (1 + extents_.slop());
  const Extent loose{form.middle - spread, form.middle + spread};
  Extent sum = live.extent;
  sum.low = std::max(sum.low, loose.low);
  sum.high = std::min(sum.high, loose.high);
  if (model_.rectified[row]) {
    narrow(value, loose, sum);
  }
  sum = extents_.set(row, sum);
  sizes_[row] = live.size;
  lines_[row] = {.spread = spread};
  if (const Extent& result = extents_[value]; result.low == result.high) {
    form = {result.low, 0, std::abs(result.low)};
    widths_[value] = 0;
  } else if (model_.rectified[row] && sum.low < 0) {
    form = replace_relu(row, sum, form);
  }
  forms_.set(value, form);
  return true;
}

void Relaxation::narrow(std::size_t value, const Extent& loose, Extent& sum) {
  const std::size_t nodes = inputs_->nodes().size();
  if (sum.low >= 0 || sum.high <= 0 || nodes == 2 || nodes > most_narrowing_nodes) {
    return;
  }
  const std::span<const double> own = coefficients(value, open_.size());
  for (std::size_t symbol = 0; symbol < open_.size(); ++symbol) {
    slopes_[open_[symbol]] = 2 * own[symbol];
  }
  sum.low = std::max(sum.low, loose.low + inputs_->least_excess(slopes_, 1, scratch_));
  sum.high = std::min(sum.high, loose.high - inputs_->least_excess(slopes_, -1, scratch_));
}

// For any slope s from 0 to 1, r(z) - s z is convex and never negative, so it is largest at an end.
Triple Relaxation::replace_relu(std::size_t row, const Extent& sum, Triple form) {
  const std::size_t value = model_.inputs + row;
  const double slope = sum.high / (sum.high - sum.low);
  const double gap =
      std::max(-slope * sum.low, (1 - slope) * sum.high) * (1 + extents_.slop()) + Extents::dust;
  lines_[row] = {slope, gap, slope, slope * lines_[row].spread + gap / 2};
  for (double& each : coefficients(value, 0)) {
    each *= slope;
  }
  const double rounding = extents_.slop() * (form.size + gap) + Extents::dust;
  form = {slope * form.middle + gap / 2, slope * form.reach + rounding,
          slope * form.size + gap + 4 * rounding};
  if (symbols_ < stride_) {
    coefficients(value, symbols_ + 1)[symbols_] = gap / 2;
    ++symbols_;
  } else {
    form.reach += gap / 2;
  }
  return form;
}

// The left side is at least constant + Σ factor · value throughout. Each step replaces the last
// value in that sum by a line in its row's sources. `size` totals what has been rounded.
Relaxation::Bound Relaxation::substitute(const Demand& demand) {
  factors_.assign(model_.values(), 0);
  if (demand.plus != Demand::none) {
    factors_[model_.outputs[demand.plus]] += 1;
  }
  if (demand.minus != Demand::none) {
    factors_[model_.outputs[demand.minus]] -= 1;
  }
  const Rows& rows = model_.rows;
  double least = demand.constant;
  double size = std::abs(least);
  bool is_rounded = least != 0;
  for (std::size_t row = rows.size(); row-- > 0;) {
    const Extent& extent = extents_[model_.inputs + row];
    const double factor = factors_[model_.inputs + row];
    if (extent.magnitude() == 0) {
      continue;
    }
    is_rounded |= factor != 0;
    if (extent.low == extent.high) {
      least += factor * extent.low;
      size += std::abs(factor * extent.low);
    } else if (factor != 0) {
      const Line& line = lines_[row];
      const double scale = factor * (factor > 0 ? line.lower_slope : line.slope);
      least += scale * rows.bias[row] + std::min(factor, 0.0) * line.gap;
      size += std::abs(factor) * (sizes_[row] + line.gap);
      spread_weights(extents_.terms_of(row), scale, factors_.data());
    }
  }
  for (const Cube::Tie& tie : cube_->ties()) {
    const double factor = std::exchange(factors_[tie.follower], 0);
    factors_[tie.leader] += tie.is_opposite ? -factor : factor;
    least += tie.is_opposite ? factor : 0;
    size += 2 * std::abs(factor);
  }
  for (std::size_t variable = 0; variable < model_.inputs; ++variable) {
    const bool is_open = cube_->is_open(variable);
    const double factor = cube_->bits()[variable] == 0 ? 0 : factors_[variable];
    least += is_open ? std::min(factor, 0.0) : factor;
    size += std::abs(factor);
    slopes_[variable] = is_open ? factor : 0;
  }
  if (!(size < Extents::largest)) {
    std::ranges::fill(slopes_, 0);
    least = -verification::infinity;
    size = 0;
  }
  least += inputs_->least_excess(slopes_, 1, scratch_);
  least -= is_rounded ? 8 * extents_.slop() * size + Extents::dust : 0;
  return {least, inputs_->cheapest(slopes_, *cube_, scratch_)};
}

// The bound's gradient in a lower slope is the row's factor times its sum, where the lines are
// evaluated at the suspect point. This steps along the gradient's signs.
void Relaxation::tilt_lines(const Point& point, double step) {
  std::ranges::copy(point, relaxed_.begin());
  const Rows& rows = model_.rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t value = model_.inputs + row;
    if (extents_[value].low == extents_[value].high) {
      relaxed_[value] = extents_[value].low;
      continue;
    }
    const double sum = rows.bias[row] + weigh_values(extents_.terms_of(row), relaxed_.data());
    Line& line = lines_[row];
    const bool is_from_below = factors_[value] > 0 && line.gap != 0;
    relaxed_[value] = is_from_below ? line.lower_slope * sum : line.slope * sum + line.gap;
    if (is_from_below) {
      line.lower_slope = std::clamp(line.lower_slope + (sum > 0 ? step : -step), 0.0, 1.0);
    }
  }
}

Relaxation::Bound Relaxation::bound(const Demand& demand) {
  const auto end = [&](std::uint32_t output, double Extent::* which) {
    return output == Demand::none ? 0 : extents_[model_.outputs[output]].*which;
  };
  const double by_ranges = verification::sum_down(
      verification::sum_down(end(demand.plus, &Extent::low), -end(demand.minus, &Extent::high)),
      demand.constant);
  const int grid = extents_.grid_of(demand);
  const auto best_of = [&](double a, double b) {
    return grid > -1000 ? verification::ceil_to_grid(std::max(a, b), grid) : std::max(a, b);
  };
  Bound found = substitute(demand);
  double least = best_of(by_ranges, found.least);
  double step = 0.5;
  for (int tilt = 0; tilt < most_tilts && !meets(demand, least); ++tilt, step *= 0.6) {
    tilt_lines(found.suspect, step);
    found = substitute(demand);
    least = best_of(least, found.least);
  }
  return {least, std::move(found.suspect)};
}

double Relaxation::cost_of_line(std::size_t row) const {
  const double cost = std::abs(factors_[model_.inputs + row]) * lines_[row].gap;
  return cost > 0 ? cost / lines_[row].spread : 0;
}

void Relaxation::blame_variables(std::span<double> blame) {
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    if (const double cost = cost_of_line(row); cost != 0) {
      const std::span<const double> own = coefficients(model_.inputs + row, open_.size());
      for (std::size_t symbol = 0; symbol < open_.size(); ++symbol) {
        blame[open_[symbol]] += cost * std::abs(own[symbol]);
      }
    }
  }
}

std::optional<Cube::Tie> Relaxation::cancelling_tie(std::uint32_t variable) {
  // For each other variable, what is left of the two if they are equal, and if they are opposite.
  std::vector<std::array<double, 2>> left(open_.size());
  const std::size_t own = symbol_of(variable);
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    if (const double cost = cost_of_line(row); cost != 0) {
      const std::span<const double> all = coefficients(model_.inputs + row, open_.size());
      for (std::size_t symbol = 0; symbol < open_.size(); ++symbol) {
        left[symbol][0] += cost * std::abs(all[own] + all[symbol]);
        left[symbol][1] += cost * std::abs(all[own] - all[symbol]);
      }
    }
  }
  std::vector<Cube::Tie> ties;
  for (std::size_t symbol = 0; symbol < open_.size(); ++symbol) {
    const auto [if_equal, if_opposite] = left[symbol];
    if (symbol != own && std::min(if_equal, if_opposite) < most_left_by_tie * left[own][0]) {
      ties.push_back({open_[symbol], variable, if_opposite < if_equal});
    }
  }
  // Many variables that are alike are being counted, and parts with equal counts can be recalled.
  return ties.size() == 1 ? std::optional(ties[0]) : std::nullopt;
}

}  // namespace relucc::imported
