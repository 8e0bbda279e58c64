#include "relucc/verify/bounds/forms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace relucc::verification {
namespace {

/// An examined sum, soon after the step, that reads it last and also reads something else.
std::optional<std::uint32_t> remainder_after(const Facts& facts, std::uint32_t step) {
  constexpr std::size_t reach = 16;
  const Steps& steps = facts.program.steps;
  const std::size_t end = std::min(step + reach, facts.known.size() - 1);
  for (std::uint32_t later = step + 1; later < end; ++later) {
    const auto sources = steps.form.sources(later);
    if (steps.kind[later] == StepKind::sum && sources.size() > 1 && sources.back() == step &&
        !is_two_valued(facts.value(sources.front())) &&
        steps.kind[sources.front()] != StepKind::relu) {
      return later;
    }
  }
  return std::nullopt;
}

}  // namespace

double weight_of(const Affine& form, std::uint32_t step) {
  const auto found = std::ranges::lower_bound(form.terms(), step, {}, &Term::source);
  return found != form.terms().end() && found->source == step ? found->weight : 0;
}

Affine form_of(const Program& program, std::uint32_t step) {
  return {program.terms(step), program.steps.form.bias[step]};
}

Range interval_of(const Facts& facts, const Affine& form) {
  Range range = point_range(form.bias());
  for (const Term& term : form.terms()) {
    add_scaled(range, term.weight, facts.value(term.source));
  }
  return range;
}

Affine substituted(Affine form, std::uint32_t step, const Affine& value) {
  if (const double weight = weight_of(form, step); weight != 0) {
    form.add(Affine::of(step), -weight).add(value, weight);
  }
  return form;
}

// Steps are traded for others by their definitions, latest first, so the form keeps its value.
Range bound_by_remainders(const Facts& facts, Affine form, const Range& goal) {
  constexpr int most_moves = 256;
  Affine kept;
  Range best = any_range;
  for (int move = 0; move < most_moves && !form.is_constant() && !lies_within(best, goal); ++move) {
    const auto [step, weight] = form.terms().back();
    const std::optional<std::uint32_t> remainder =
        is_two_valued(facts.value(step)) ? remainder_after(facts, step) : std::nullopt;
    const Affine definition = remainder ? form_of(facts.program, *remainder) : Affine();
    if (is_power_of_two(weight_of(definition, step))) {
      const double multiple = exact_product(weight, 1 / weight_of(definition, step));
      form.add(definition, -multiple);
      kept.add(Affine::of(*remainder), multiple);
    } else if (step >= facts.program.inputs && facts.is_linear(step)) {
      form = substituted(std::move(form), step, form_of(facts.program, step));
    } else {
      form.add(Affine::of(step), -weight);
      kept.add(Affine::of(step), weight);
    }
    best = intersection(best, interval_of(facts, form + kept));
  }
  return best;
}

// Only the step that moves the form furthest can decide its sign.
std::optional<Gating> as_gating(const Facts& facts, const Affine& form) {
  std::optional<Gating> gating;
  double widest = 0;
  for (const Term& term : form.terms()) {
    const Range range = facts.value(term.source);
    if (is_two_valued(range) && std::abs(term.weight) * range.step() > widest) {
      widest = std::abs(term.weight) * range.step();
      gating = term.weight > 0 ? Gating{term.source, range.high, range.low}
                               : Gating{term.source, range.low, range.high};
    }
  }
  const auto with = [&](double value) {
    return interval_of(facts, substituted(form, gating->step, value));
  };
  return gating && is_power_of_two(gating->on - gating->off) && with(gating->on).low >= 0 &&
                 with(gating->off).high <= 0
             ? gating
             : std::nullopt;
}

}  // namespace relucc::verification
