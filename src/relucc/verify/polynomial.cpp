#include "relucc/verify/polynomial.hpp"

#include <algorithm>

#include "relucc/verify/forms.hpp"

namespace relucc::verification {
namespace {

constexpr std::size_t highest_degree = 4;
constexpr std::size_t most_monomials = 1 << 20;

Dyadic times(double factor, const Dyadic& number) {
  Dyadic product;
  product.add(factor, number);
  return product;
}

template <typename Visit>
void for_each_product(const Facts& facts, const Affine& form, const Polynomial::Monomial& monomial,
                      const Visit& visit) {
  if (form.bias() != 0) {
    visit(form.bias(), monomial);
  }
  for (const Term& term : form.terms()) {
    Polynomial::Monomial product = monomial;
    const auto place = std::ranges::lower_bound(product, term.source, std::greater());
    if (place == product.end() || *place != term.source ||
        !lies_within(facts.value(term.source), bit_range)) {
      product.insert(place, term.source);
    }
    visit(term.weight, product);
  }
}

}  // namespace

void Polynomial::add(const Dyadic& coefficient, const Monomial& monomial, const Affine& a,
                     const Affine& b) {
  for_each_product(facts_, a, monomial, [&](double first, const Monomial& partial) {
    const Dyadic scaled_once = times(first, coefficient);
    for_each_product(facts_, b, partial, [&](double second, const Monomial& whole) {
      const auto term = terms_.try_emplace(whole).first;
      term->second.add(second, scaled_once);
      if (term->second.sign() == 0) {
        terms_.erase(term);
      }
    });
  });
}

Range Polynomial::interval(const Monomial& monomial) const {
  Range range = point_range(1);
  for (const std::uint32_t step : monomial) {
    range = product_range(range, facts_.value(step));
  }
  if (monomial.size() == 2 && monomial[0] == monomial[1]) {
    range.low = std::max(range.low, 0.0);
  }
  return range;
}

bool Polynomial::vanishes(std::optional<int> places) && {
  const auto drops = [&](const Dyadic& coefficient, int exponent) {
    return coefficient.sign() == 0 ||
           (places && coefficient.is_multiple_of_power(*places - exponent));
  };
  while (!terms_.empty()) {
    const auto term = terms_.extract(terms_.begin());
    if (!drops(term.mapped(), interval(term.key()).exponent) &&
        !open_latest(term.mapped(), term.key())) {
      return false;
    }
  }
  return std::ranges::all_of(ramps_, [&](const auto& entry) {
    const auto& [monomial, ramp] = entry.first;
    Range form = point_range(0);
    for (const auto& [source, weight] : ramp) {
      add_scaled(form, weight, source == no_step ? point_range(1) : facts_.value(source));
    }
    return drops(entry.second, interval(monomial).exponent + form.exponent);
  });
}

Range Polynomial::bound(const Range& goal) && {
  constexpr std::size_t few = 4;
  Range best = any_range;
  while (ramps_.empty() && !lies_within(best, goal)) {
    if (terms_.size() <= few) {
      Range range = point_range(0);
      for (const auto& [monomial, coefficient] : terms_) {
        const double weight = coefficient.approximate();
        if (coefficient.compare(weight) != 0 || std::isinf(weight)) {
          return best;
        }
        add_scaled(range, weight, interval(monomial));
      }
      best = intersection(best, range);
    }
    if (terms_.empty()) {
      break;
    }
    const auto term = terms_.extract(terms_.begin());
    if (!open_latest(term.mapped(), term.key())) {
      break;
    }
  }
  return best;
}

bool Polynomial::open_latest(const Dyadic& coefficient, const Monomial& monomial) {
  deadline_.tick();
  if (monomial.empty() || monomial.size() > highest_degree || terms_.size() > most_monomials ||
      coefficient.extent() > Dyadic::widest / 2) {
    return false;
  }
  const std::uint32_t step = monomial[0];
  const Monomial rest(monomial.begin() + 1, monomial.end());
  if (const Range range = facts_.value(step); range.low == range.high) {
    add(coefficient, rest, range.low);
    return true;
  }
  if (step < facts_.program.inputs) {
    return false;
  }
  const Affine form = form_of(facts_.program, step);
  if (facts_.is_linear(step)) {
    add(coefficient, rest, form);
  } else if (const std::optional<Gating> gating = as_gating(facts_, form)) {
    const Affine bit = 1 / (gating->on - gating->off) * (Affine::of(gating->step) - gating->off);
    add(coefficient, rest, bit, substituted(form, gating->step, gating->on));
  } else {
    add_ramp(coefficient, rest, form);
  }
  return true;
}

// Equal ramps must look the same to cancel. For that, r(c t) = c r(t) and r(-t) = r(t) - t, and
// for c, w > 0, r(c - w r(t)) = c - w r(t) + r(w t - c).
void Polynomial::add_ramp(const Dyadic& coefficient, const Monomial& monomial, Affine form) {
  if (form.terms().size() == 1 && form.bias() > 0 && form.terms()[0].weight < 0 &&
      !facts_.is_linear(form.terms()[0].source)) {
    add(coefficient, monomial, form);
    const Term inner = form.terms()[0];
    form = -inner.weight * form_of(facts_.program, inner.source) - form.bias();
  }
  const Range range = interval_of(facts_, form);
  if (range.high <= 0) {
    return;
  }
  if (range.low >= 0 || form.terms()[0].weight < 0) {
    add(coefficient, monomial, form);
    form *= -1;
  }
  if (range.low >= 0) {
    return;
  }
  const double unit = power_of_two(std::clamp(grid_exponent(form.terms()[0].weight), -512, 512));
  form *= 1 / unit;
  Ramp ramp;
  for (const Term& term : form.terms()) {
    ramp.emplace_back(term.source, term.weight);
  }
  ramp.emplace_back(no_step, form.bias());
  ramps_[{monomial, std::move(ramp)}].add(unit, coefficient);
}

}  // namespace relucc::verification
