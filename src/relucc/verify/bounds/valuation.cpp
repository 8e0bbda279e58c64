#include "relucc/verify/bounds/valuation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "relucc/verify/bounds/forms.hpp"

namespace relucc::verification {
namespace {

/// Up to so many steps high, a ReLU is a count of thresholds rather than a binary number.
constexpr int most_levels = 4;

bool has_few_levels(double height, const Range& range) {
  return range.step() > 0 && height <= most_levels * range.step();
}

/// relu(form), for a form on the grid of `step` that is at most `height`.
Sum in_levels(Graph& graph, const Sum& form, double height, double step) {
  Sum sum;
  for (int level = 1; level * step <= height; ++level) {
    sum.push_back({at_least(graph, form, exact_product(level, step)), step});
  }
  return sum;
}

/// A relu step as unit · relu(base + bias), where all that differ only in bias and by a power of
/// two have the same base.
struct Ramp {
  std::size_t term;
  double unit;
  double bias;
};

}  // namespace

Valuation::Valuation(const Facts& facts, Graph& graph, Deadline& deadline)
    : facts_(facts), graph_(graph), deadline_(deadline) {}

void Valuation::assign(std::uint32_t step, const Sum& value) {
  values_.resize(facts_.program.steps.size());
  values_[step] = value;
  promises_.erase(step);
}

void Valuation::assign_bit(std::uint32_t step, Literal is_high) {
  const Range range = facts_.value(step);
  const Weighted bit{is_high, range.step()};
  assign(step, range.low == 0 ? Sum{bit} : Sum{{always, range.low}, bit});
}

void Valuation::promise(std::uint32_t step, std::function<Sum()> value) {
  if (step < values_.size()) {
    values_[step].reset();
  }
  promises_.emplace(step, std::move(value));
}

bool Valuation::has(std::uint32_t step) const {
  return (step < values_.size() && values_[step]) || promises_.contains(step);
}

Sum Valuation::value(std::uint32_t step) {
  complete({step, false});
  return *values_[step];
}

Sum Valuation::value(const Reading& reading) {
  return scaled(reading.scale, reading.step == no_step ? Sum() : value(reading.step),
                reading.offset);
}

Sum Valuation::form(std::uint32_t step) {
  complete({step, true});
  return forms_.at(step);
}

Literal Valuation::is_high(std::uint32_t step) {
  complete({step, false});
  const Sum& sum = *values_[step];
  const double high = facts_.value(step).high;
  if (sum.size() == 1 && sum[0].weight == high && high > 0) {
    return graph_.resolve(sum[0].literal);
  }
  return at_least(graph_, sum, high);
}

// A task that finds something missing stays on the stack beneath it, and is tried again.
void Valuation::complete(Task task) {
  values_.resize(facts_.program.steps.size());
  tasks_.clear();
  need(task);
  while (!tasks_.empty()) {
    deadline_.tick();
    const Task top = tasks_.back();
    if (top.is_form ? forms_.contains(top.step) : values_[top.step].has_value()) {
      tasks_.pop_back();
    } else if (top.is_form) {
      build_form(top.step);
    } else {
      build_value(top.step);
    }
  }
}

bool Valuation::need(Task task) {
  const bool there = task.is_form ? forms_.contains(task.step) : values_[task.step].has_value();
  if (!there) {
    tasks_.push_back(task);
  }
  return there;
}

// For t on a grid of step s: relu(t + k s) - relu(t) = s · Σ [t ≥ -j s], for j from 0 to k - 1.
// So of the ramps on one base, only those with no close neighbour need a binary number.
std::vector<Valuation::Threshold> Valuation::pair_ramps(std::vector<Term>& terms) const {
  const Steps& steps = facts_.program.steps;
  std::map<std::vector<std::pair<std::uint32_t, double>>, std::vector<Ramp>> bases;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const std::uint32_t step = terms[term].source;
    if (steps.kind[step] != StepKind::relu || has(step) || steps.form.sources(step).empty()) {
      continue;
    }
    const int exponent = std::clamp(grid_exponent(steps.form.weights(step)[0]), -512, 512);
    std::vector<std::pair<std::uint32_t, double>> base;
    for (const Term& part : facts_.program.terms(step)) {
      base.emplace_back(part.source, exact_product(part.weight, power_of_two(-exponent)));
    }
    bases[std::move(base)].push_back(
        {term, power_of_two(exponent),
         exact_product(steps.form.bias[step], power_of_two(-exponent))});
  }

  std::vector<Threshold> thresholds;
  for (auto& [base, ramps] : bases) {
    std::ranges::stable_sort(ramps, std::greater(), &Ramp::bias);
    for (std::size_t at = 0; at + 1 < ramps.size(); ++at) {
      Term& upper = terms[ramps[at].term];
      Term& lower = terms[ramps[at + 1].term];
      const double unit = ramps[at + 1].unit;
      const double gap = (ramps[at].bias - ramps[at + 1].bias) * unit;
      const double weight = exact_product(exact_product(upper.weight, ramps[at].unit), 1 / unit);
      const Range& known = facts_.known[lower.source];
      if (sum_error(ramps[at].bias, -ramps[at + 1].bias) != 0 ||
          !product_is_exact(ramps[at].bias - ramps[at + 1].bias, unit) ||
          sum_error(lower.weight, weight) != 0 || !has_few_levels(gap, known) ||
          std::isinf(known.step())) {
        continue;
      }
      // A gap that is no whole number of steps leaves a part of one.
      for (int level = 0; level * known.step() < gap; ++level) {
        const double depth = exact_product(level, known.step());
        const double rise = std::min(known.step(), exact_sum(gap, -depth));
        thresholds.push_back({lower.source, -depth, exact_product(weight, rise)});
      }
      lower.weight += weight;
      upper.weight = 0;
    }
  }
  std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
  return thresholds;
}

void Valuation::build_form(std::uint32_t step) {
  std::vector<Term> terms = facts_.program.terms(step);
  const std::vector<Threshold> thresholds = pair_ramps(terms);
  bool ready = true;
  for (const Term& term : terms) {
    ready = need({term.source, false}) && ready;
  }
  for (const Threshold& threshold : thresholds) {
    ready = need({threshold.step, true}) && ready;
  }
  if (!ready) {
    return;
  }
  Sum sum{{always, facts_.program.steps.form.bias[step]}};
  for (const Term& term : terms) {
    add_scaled(sum, term.weight, *values_[term.source]);
  }
  for (const Threshold& threshold : thresholds) {
    sum.push_back({at_least(graph_, forms_.at(threshold.step), threshold.bound), threshold.weight});
  }
  forms_.emplace(step, gathered(graph_, sum));
}

void Valuation::build_value(std::uint32_t step) {
  const Range range = facts_.value(step);
  if (const auto promised = promises_.find(step); promised != promises_.end()) {
    assign(step, promised->second());
  } else if (range.low == range.high) {
    assign(step, {{always, range.low}});
  } else if (is_two_valued(range)) {
    build_bit(step);
  } else if (need({step, true})) {
    const Sum form = gathered(graph_, forms_.at(step));
    const bool is_linear = facts_.is_linear(step);
    const std::optional<Gating> gating =
        is_linear ? std::nullopt : as_gating(facts_, form_of(facts_.program, step));
    if (!gating) {
      assign(step, compacted(is_linear ? form : rectify(form, facts_.known[step]), range));
    } else if (need({gating->step, false})) {
      const Literal is_high =
          at_least(graph_, *values_[gating->step], facts_.value(gating->step).high);
      assign(step, compacted(gated(graph_, is_high ^ (gating->on < gating->off), form), range));
    }
  }
}

// With two values, a step is told by its lowest bit, to which even terms add nothing.
std::optional<Valuation::Parity> Valuation::as_parity(std::uint32_t step) const {
  const Steps& steps = facts_.program.steps;
  const auto is_odd = [](double value, const Range& range) {
    return value != 0 && grid_exponent(value) == range.exponent;
  };
  Parity parity{{}, is_odd(facts_.value(step).low, facts_.value(step))};
  std::set<std::uint32_t, std::greater<>> odd_steps{step};
  bool dropped = false;
  for (int opened = 0; !odd_steps.empty();) {
    const std::uint32_t next = odd_steps.extract(odd_steps.begin()).value();
    const Range range = facts_.value(next);
    if (next != step && is_two_valued(range)) {
      parity.steps.push_back(next);
      parity.odd = parity.odd != is_odd(range.low, range);
      continue;
    }
    if (steps.kind[next] != StepKind::sum || ++opened > 128 ||
        grid_exponent(steps.form.bias[next]) < range.exponent) {
      return std::nullopt;
    }
    parity.odd = parity.odd != is_odd(steps.form.bias[next], range);
    for (const Term& term : facts_.program.terms(next)) {
      const int exponent = grid_exponent(term.weight) + facts_.value(term.source).exponent;
      if (exponent < range.exponent) {
        return std::nullopt;
      }
      dropped = dropped || exponent > range.exponent;
      if (term.weight != 0 && exponent == range.exponent && odd_steps.erase(term.source) == 0) {
        odd_steps.insert(term.source);
      }
    }
  }
  return dropped ? std::optional(parity) : std::nullopt;
}

void Valuation::build_bit(std::uint32_t step) {
  if (const std::optional<Parity> parity = as_parity(step)) {
    bool ready = true;
    for (const std::uint32_t part : parity->steps) {
      ready = need({part, false}) && ready;
    }
    if (ready) {
      Literal bit = never ^ parity->odd;
      for (const std::uint32_t part : parity->steps) {
        bit = graph_.differ(bit, at_least(graph_, *values_[part], facts_.value(part).high));
      }
      assign_bit(step, bit);
    }
    return;
  }

  // In bias + weight · relu(t) ≥ high, the ReLU changes nothing if every t ≤ 0 gives one answer.
  const Steps& steps = facts_.program.steps;
  const double high = facts_.value(step).high;
  if (steps.form.sources(step).size() == 1) {
    const std::uint32_t ramp = steps.form.sources(step)[0];
    const double weight = steps.form.weights(step)[0];
    const double bias = steps.form.bias[step];
    if (steps.kind[ramp] == StepKind::relu && !has(ramp) && (weight < 0) == (bias >= high)) {
      if (need({ramp, true})) {
        assign_bit(step, at_least(graph_, scaled(weight, forms_.at(ramp), bias), high));
      }
      return;
    }
  }
  if (need({step, true})) {
    assign_bit(step, at_least(graph_, forms_.at(step), high));
    forms_.erase(step);
  }
}

Sum Valuation::rectify(const Sum& form, const Range& range) {
  if (has_few_levels(range.high, range)) {
    return in_levels(graph_, form, range.high, range.step());
  }
  if (has_few_levels(-range.low, range)) {
    Sum sum = in_levels(graph_, scaled(-1, form), -range.low, range.step());
    add_scaled(sum, 1, form);
    return gathered(graph_, sum);
  }
  Bits bits = to_bits(graph_, form, range);
  const Literal positive = ~bits.back();
  bits.resize(width_of(rectified(range)));
  for (Literal& bit : bits) {
    bit = graph_.both(bit, positive);
  }
  return from_unsigned(bits, range.exponent);
}

// A long or loose sum becomes a binary number, so that its readers do not each add it up again.
Sum Valuation::compacted(const Sum& value, const Range& range) {
  const std::size_t width = width_of(range);
  const bool is_long = value.size() > std::max<std::size_t>(2 * width + 2, 24);
  const bool is_loose = value.size() > width + 2 && !lies_within(reach(value), range);
  return is_long || is_loose ? from_bits(to_bits(graph_, value, range), range) : value;
}

}  // namespace relucc::verification
