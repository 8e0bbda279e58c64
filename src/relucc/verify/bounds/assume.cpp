#include "relucc/verify/bounds/assume.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "relucc/verify/bounds/forms.hpp"

namespace relucc::verification {
namespace {

bool narrow_to(Range& known, const Range& range) {
  known = intersection(known, range);
  return known.low <= known.high;
}

/// The value of a ReLU, if its form is never negative, or reads only a step with two values.
std::optional<Affine> as_linear(const Facts& facts, std::uint32_t relu) {
  Affine form = form_of(facts.program, relu);
  if (facts.is_linear(relu)) {
    return form;
  }
  const std::optional<Gating> gating =
      form.terms().size() == 1 ? as_gating(facts, form) : std::nullopt;
  if (!gating) {
    return std::nullopt;
  }
  return substituted(form, gating->step, gating->on).bias() * gating->is_on();
}

}  // namespace

bool assume_between(Facts& facts, const Reading& input, double low, double high) {
  if (input.step == no_step) {
    return low <= input.offset && input.offset <= high;
  }
  if (!is_power_of_two(input.scale)) {
    throw InexactError();
  }
  const auto edge = [&](double value) {
    return std::isinf(value) ? value * input.scale
                             : exact_product(exact_sum(value, -input.offset), 1 / input.scale);
  };
  const auto [first, last] = std::minmax({edge(low), edge(high)});
  return narrow_to(facts.known[input.step], {first, last, no_grid});
}

// What is known is of the form, which a ReLU may raise to 0.
bool assume_bit(Facts& facts, std::uint32_t step, bool value) {
  return narrow_to(facts.known[step], value ? point_range(1) : Range{-infinity, 0, no_grid});
}

bool narrow_steps(Facts& facts, std::uint32_t first, std::uint32_t end) {
  for (std::uint32_t step = first; step < end; ++step) {
    if (!narrow_to(facts.known[step], facts.interval(step))) {
      return false;
    }
  }
  return true;
}

// Interval arithmetic alone does not see that x + 2 r(-x) is -x for a negative x, or that
// r(2 x) - 2 r(2 x - 1) is 0 for a bit.
bool narrow_through_relus(Facts& facts, Deadline& deadline) {
  const Program& program = facts.program;
  for (auto step = static_cast<std::uint32_t>(program.inputs); step < facts.known.size(); ++step) {
    deadline.tick();
    Affine form = form_of(program, step);
    for (const std::uint32_t source : program.steps.form.sources(step)) {
      const bool is_relu = program.steps.kind[source] == StepKind::relu;
      if (const std::optional<Affine> value = is_relu ? as_linear(facts, source) : std::nullopt) {
        form = substituted(std::move(form), source, *value);
      }
    }
    if (!narrow_to(facts.known[step], interval_of(facts, form)) ||
        !narrow_steps(facts, step, step + 1)) {
      return false;
    }
  }
  return true;
}

}  // namespace relucc::verification
