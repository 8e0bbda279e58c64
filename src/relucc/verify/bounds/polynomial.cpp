#include "relucc/verify/bounds/polynomial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "relucc/verify/bounds/forms.hpp"
#include "relucc/verify/bounds/line.hpp"

namespace relucc::verification {
namespace {

constexpr std::size_t highest_degree = 4;
constexpr std::size_t most_monomials = 1 << 20;

Dyadic times(double factor, const Dyadic& number) {
  Dyadic product;
  product.add(factor, number);
  return product;
}

std::optional<double> as_double(const Dyadic& number) {
  const double value = number.approximate();
  return std::isfinite(value) && number.compare(value) == 0 ? std::optional(value) : std::nullopt;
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

/// The step whose value this one repeats, if there is one. An input's form means nothing.
std::optional<std::uint32_t> copied_step(const Facts& facts, std::uint32_t step) {
  const auto sources = facts.program.steps.form.sources(step);
  const bool is_copy = step >= facts.program.inputs && sources.size() == 1 &&
                       facts.is_linear(step) &&
                       form_of(facts.program, step) == Affine::of(sources[0]);
  return is_copy ? std::optional(sources[0]) : std::nullopt;
}

/// Whether the form's ReLU is zero wherever the monomial is not, and so has all its bits set.
bool is_switched_off(const Facts& facts, Affine form, const Polynomial::Monomial& monomial) {
  for (const std::uint32_t step : monomial) {
    if (lies_within(facts.value(step), bit_range)) {
      for (std::optional bit = step; bit; bit = copied_step(facts, *bit)) {
        form = substituted(std::move(form), *bit, 1);
      }
    }
  }
  return interval_of(facts, form).high <= 0;
}

/// Whether the step reads several others, and the next takes twice it off a sum to leave a bit.
bool is_carry(const Facts& facts, std::uint32_t step) {
  return facts.program.steps.form.sources(step).size() > 1 && step + 1 < facts.known.size() &&
         is_two_valued(facts.value(step + 1)) &&
         weight_of(form_of(facts.program, step + 1), step) == -2;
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

std::optional<Range> Polynomial::interval() const {
  Range range = error_;
  for (const auto& [monomial, coefficient] : terms_) {
    const std::optional<double> weight = as_double(coefficient);
    if (!weight) {
      return std::nullopt;
    }
    add_scaled(range, *weight, interval(monomial));
  }
  return range;
}

bool Polynomial::is_negligible(const Monomial& monomial, const Dyadic& coefficient) const {
  return places_ && coefficient.is_multiple_of_power(*places_ - interval(monomial).exponent);
}

std::optional<Range> Polynomial::residue(std::optional<int> places, double lowest_kept) && {
  places_ = places;
  lowest_kept_ = lowest_kept;
  while (!terms_.empty()) {
    const auto& [monomial, coefficient] = *terms_.begin();
    if (is_negligible(monomial, coefficient)) {
      terms_.erase(terms_.begin());
    } else if (monomial.empty()) {
      break;
    } else if (!open_latest()) {
      return std::nullopt;
    }
  }
  if (places && !terms_.empty()) {
    terms_.begin()->second.reduce(*places);
  }
  return interval();
}

bool Polynomial::is_multiple(std::optional<int> places) && {
  const std::optional<Range> rest = std::move(*this).residue(places);
  return rest && rest->low == 0 && rest->high == 0;
}

Range Polynomial::bound(const Range& goal, std::size_t few) && {
  Range best = any_range;
  do {
    if (terms_.size() <= few) {
      best = intersection(best, interval().value_or(any_range));
    }
  } while (!lies_within(best, goal) && !terms_.empty() && open_latest());
  return best;
}

bool Polynomial::open_latest() {
  deadline_.tick();
  const auto [monomial, coefficient] = *terms_.begin();
  if (monomial.empty() || monomial.size() > highest_degree || terms_.size() > most_monomials ||
      coefficient.extent() > Dyadic::widest / 2) {
    return false;
  }
  const std::uint32_t step = monomial[0];
  const Monomial rest(monomial.begin() + 1, monomial.end());
  const auto replace = [&](const Affine& a, const Affine& b) {
    terms_.erase(terms_.begin());
    add(coefficient, rest, a, b);
    return true;
  };
  if (const Range range = facts_.value(step); range.low == range.high) {
    return replace(range.low, 1);
  }
  if (step < facts_.program.inputs) {
    return false;
  }
  const Affine form = form_of(facts_.program, step);
  if (facts_.is_linear(step)) {
    return replace(form, 1);
  }
  // A half adder's carry is also the product of its two bits, but nothing would cancel that.
  if (std::abs(coefficient.approximate()) <= lowest_kept_ && is_carry(facts_, step)) {
    return straighten_latest();
  }
  if (const std::optional<Gating> gating = as_gating(facts_, form)) {
    return replace(gating->is_on(), substituted(form, gating->step, gating->on));
  }
  return is_switched_off(facts_, form, rest) ? replace(0, 1) : straighten_latest();
}

// Takes the terms that differ from the latest only in being other functions of its line.
bool Polynomial::straighten_latest() {
  const Monomial rest(terms_.begin()->first.begin() + 1, terms_.begin()->first.end());
  const int exponent = terms_.begin()->second.exponent();
  std::optional<Line> line = Line::beneath(facts_, terms_.begin()->first[0]);
  if (!line) {
    return false;
  }
  Polyline total;
  std::vector<Monomial> taken;
  for (const auto& [monomial, coefficient] : terms_) {
    if (monomial.empty() || monomial[0] <= line->form().terms().back().source) {
      break;
    }
    if (!std::ranges::equal(std::span(monomial).subspan(1), rest) ||
        is_negligible(monomial, coefficient)) {
      continue;
    }
    const std::optional<Polyline> part = line->read(monomial[0]);
    const std::optional<double> weight = as_double(coefficient.shifted(-exponent));
    if (part && weight) {
      total.add(*weight, *part);
      taken.push_back(monomial);
    }
  }
  if (taken.empty() || taken[0] != terms_.begin()->first) {
    return false;
  }
  const std::optional<Polyline> straight =
      places_ ? total.unwrapped(line->span(), *places_ - exponent - interval(rest).exponent)
              : std::nullopt;
  total = straight.value_or(total);
  const double trend = straight ? total.slope : total.trend(line->span());
  Range strays = total.over(line->span(), trend);
  std::ranges::for_each(taken, [&](const Monomial& monomial) { terms_.erase(monomial); });
  if (strays.low == strays.high) {
    add(Dyadic(trend, exponent), rest, line->form());
    add(Dyadic(strays.low, exponent), rest, 1);
    return true;
  }
  // Left as a term, a constant times other steps would bring a second error, so it joins this one.
  const double bias = rest.empty() ? 0 : line->form().bias();
  add(Dyadic(trend, exponent), rest, line->form() - bias);
  add_scaled(strays, trend, point_range(bias));
  add_scaled(error_, power_of_two(exponent), product_range(strays, interval(rest)));
  return std::abs(exponent) < 1000;
}

}  // namespace relucc::verification
