#include "relucc/verify/bounds/line.hpp"

#include <algorithm>
#include <cmath>

#include "relucc/verify/bounds/forms.hpp"

namespace relucc::verification {
namespace {

/// A digit may be a sum of thresholds, each a sum of ReLUs or a ReLU of a ReLU.
constexpr int deepest_threshold = 3;

/// Whether the step is r(c - w r(t)), with c and w positive.
bool is_clipped_ramp(const Facts& facts, std::uint32_t step) {
  const Rows& form = facts.program.steps.form;
  return !facts.is_linear(step) && form.sources(step).size() == 1 && form.bias[step] > 0 &&
         form.weights(step)[0] < 0 && !facts.is_linear(form.sources(step)[0]);
}

/// The polyline at the ends of the span and beside each corner, ascending.
std::vector<std::pair<double, double>> turning_points(Polyline line, const Range& span) {
  std::vector<std::pair<double, double>> points{{span.low, 0}, {span.high, 0}};
  for (const auto& [corner, weight] : line.ramps) {
    points.emplace_back(std::clamp(floor_to_grid(corner, span.exponent), span.low, span.high), 0);
    points.emplace_back(std::clamp(ceil_to_grid(corner, span.exponent), span.low, span.high), 0);
  }
  std::ranges::sort(points);
  std::ranges::sort(line.ramps);
  auto ramp = line.ramps.begin();
  double from = span.low;
  double height = exact_sum(line.constant, exact_product(line.slope, from));
  for (auto& [point, value] : points) {
    height = exact_sum(height, exact_product(line.slope, exact_sum(point, -from)));
    for (; ramp != line.ramps.end() && ramp->first < point; ++ramp) {
      line.slope = exact_sum(line.slope, ramp->second);
      height = exact_sum(height, exact_product(ramp->second, exact_sum(point, -ramp->first)));
    }
    from = point;
    value = height;
  }
  return points;
}

}  // namespace

void Polyline::add_ramp(double weight, double scale, double offset) {
  ramps.emplace_back(exact_product(-offset, 1 / scale), exact_product(weight, std::abs(scale)));
  if (scale < 0) {
    constant = exact_sum(constant, exact_product(weight, offset));
    slope = exact_sum(slope, exact_product(weight, scale));
  }
}

void Polyline::add(double weight, const Polyline& other) {
  constant = exact_sum(constant, exact_product(weight, other.constant));
  slope = exact_sum(slope, exact_product(weight, other.slope));
  for (const auto& [corner, part] : other.ramps) {
    ramps.emplace_back(corner, exact_product(weight, part));
  }
}

Range Polyline::over(const Range& span, double trend) const {
  Range range{infinity, -infinity, no_grid};
  for (const auto& [point, value] : turning_points(*this, span)) {
    range.low = std::min(range.low, sum_down(value, product_down(-trend, point)));
    range.high = std::max(range.high, sum_up(value, product_up(-trend, point)));
  }
  return range;
}

double Polyline::trend(const Range& span) const {
  const std::vector<std::pair<double, double>> points = turning_points(*this, span);
  const double secant = (points.back().second - points.front().second) / (span.high - span.low);
  const auto straying = [&](double tried) {
    const Range range = over(span, tried);
    return range.high - range.low;
  };
  double best = 0;
  for (int doublings = 0; std::isnormal(secant) && doublings < 3; ++doublings) {
    const double tried = std::copysign(power_of_two(std::ilogb(secant) + doublings), secant);
    best = is_power_of_two(tried) && straying(tried) < straying(best) ? tried : best;
  }
  return best;
}

std::optional<Polyline> Polyline::unwrapped(const Range& span, int exponent) const {
  constexpr int longest = 64;
  const double step = span.step();
  if (!is_power_of_two(step) || !(span.high - span.low <= longest * step)) {
    return std::nullopt;
  }
  const auto at = [&](int rank) {
    const double point = exact_sum(span.low, rank * step);
    return turning_points(*this, point_range(point))[0].second;
  };
  const double rise = exact_sum(at(1), -at(0));
  for (int rank = 1; exact_sum(span.low, rank * step) < span.high; ++rank) {
    if (grid_exponent(exact_sum(exact_sum(at(rank + 1), -at(rank)), -rise)) < exponent) {
      return std::nullopt;
    }
  }
  const double gradient = exact_product(rise, 1 / step);
  return Polyline{exact_sum(at(0), exact_product(-gradient, span.low)), gradient, {}};
}

std::optional<Line> Line::beneath(const Facts& facts, std::uint32_t step) {
  for (int depth = 0; depth <= deepest_threshold && step >= facts.program.inputs; ++depth) {
    Affine form = form_of(facts.program, step);
    if (form.is_constant()) {
      break;
    }
    if (!facts.is_linear(step) &&
        !(is_clipped_ramp(facts, step) && is_two_valued(facts.value(step)))) {
      return Line(facts, std::move(form), facts.known[step]);
    }
    step = form.terms().back().source;
  }
  return std::nullopt;
}

double Line::slope_in(const Affine& form) const {
  return weight_of(form, form_.terms()[0].source) / form_.terms()[0].weight;
}

std::optional<Polyline> Line::read(std::uint32_t step) {
  return step > form_.terms().back().source ? read_within(step, deepest_threshold) : std::nullopt;
}

// NOLINTNEXTLINE(misc-no-recursion): to the depth of a threshold
std::optional<Polyline> Line::read_within(std::uint32_t step, int depth) {
  if (step < facts_->program.inputs || depth < 0 || --visits_left_ < 0) {
    return std::nullopt;
  }
  const Affine form = form_of(facts_->program, step);
  Polyline result;
  if (!facts_->is_linear(step)) {
    return add_ramp(result, 1, form) ? result : read_clipped(step, form);
  }
  result.constant = form.bias();
  for (const auto [source, weight] : form.terms()) {
    const std::optional<Polyline> part = read_within(source, depth - 1);
    if (!part) {
      return std::nullopt;
    }
    result.add(weight, *part);
  }
  return result;
}

bool Line::add_ramp(Polyline& polyline, double weight, const Affine& form) const {
  const double scale = slope_in(form);
  if (!is_power_of_two(scale) || form.terms().size() != form_.terms().size()) {
    return false;
  }
  const Affine offset = form - scale * form_;
  if (offset.is_constant()) {
    polyline.add_ramp(weight, scale, offset.bias());
  }
  return offset.is_constant();
}

// r(c - w r(t)) = c - w r(t) + r(w t - c).
std::optional<Polyline> Line::read_clipped(std::uint32_t step, const Affine& form) const {
  if (!is_clipped_ramp(*facts_, step)) {
    return std::nullopt;
  }
  const auto [source, weight] = form.terms()[0];
  const Affine inner = form_of(facts_->program, source);
  Polyline result{form.bias(), 0, {}};
  return add_ramp(result, weight, inner) && add_ramp(result, 1, -weight * inner - form.bias())
             ? std::optional(std::move(result))
             : std::nullopt;
}

Range bound_along_line(const Facts& facts, const Affine& form) {
  std::optional<Line> line =
      form.is_constant() ? std::nullopt : Line::beneath(facts, form.terms().back().source);
  if (!line) {
    return any_range;
  }
  Polyline total;
  std::vector<Term> others;
  for (const Term& term : form.terms()) {
    if (const std::optional<Polyline> part = line->read(term.source)) {
      total.add(term.weight, *part);
    } else {
      others.push_back(term);
    }
  }
  Affine rest(std::move(others), form.bias());
  const double slope = line->slope_in(rest);
  rest.add(line->form(), -slope);
  Range range = total.over(line->span(), -slope);
  add_scaled(range, 1, interval_of(facts, rest));
  return range;
}

}  // namespace relucc::verification
