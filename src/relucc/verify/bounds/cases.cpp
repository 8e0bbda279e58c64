// A ReLU program is linear once the sign of each ReLU is fixed. So we replace steps by their forms,
// latest first, and at a ReLU take both signs in turn, keeping each as a condition. A case is
// closed by interval arithmetic on the goal plus multiples of the conditions (Farkas's lemma).

#include "relucc/verify/bounds/cases.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "relucc/verify/bounds/forms.hpp"

namespace relucc::verification {
namespace {

/// To show: goal ≤ 0 wherever every condition is ≥ 0.
struct Case {
  Affine goal;
  std::vector<Affine> conditions;
};

/// The positive multiples of the condition that would cancel a term of the form.
std::vector<double> cancelling_multiples(const Affine& form, const Affine& condition) {
  constexpr std::size_t most = 4;
  std::vector<double> multiples;
  for (const Term& term : condition.terms()) {
    const double target = -weight_of(form, term.source);
    const double multiple = target / term.weight;
    if (multiples.size() < most && multiple > 0 && product_is_exact(multiple, term.weight) &&
        std::ranges::find(multiples, multiple) == multiples.end()) {
      multiples.push_back(multiple);
    }
  }
  return multiples;
}

/// An upper bound of the form where the conditions hold, lowered greedily until it is below
/// `enough`.
double highest_given(const Facts& facts, Affine form, std::span<const Affine> conditions,
                     double enough) {
  double highest = interval_of(facts, form).high;
  for (std::size_t round = 0; round < conditions.size() && highest >= enough; ++round) {
    std::optional<Affine> best;
    for (const Affine& condition : conditions) {
      for (const double multiple : cancelling_multiples(form, condition)) {
        Affine trial = form;
        const double high = interval_of(facts, trial.add(condition, multiple)).high;
        if (high < highest) {
          highest = high;
          best = std::move(trial);
        }
      }
    }
    if (!best) {
      break;
    }
    form = std::move(*best);
  }
  return highest;
}

bool is_closed(const Facts& facts, const Case& task) {
  // A goal on a grid that is less than one step is not positive.
  const double step = power_of_two(std::clamp(interval_of(facts, task.goal).exponent, -1075, 1000));
  const double highest = highest_given(facts, task.goal, task.conditions, step);
  return highest <= 0 || highest < step ||
         std::ranges::any_of(
             task.conditions,
             [&](const Affine& condition) {
               return highest_given(facts, condition, task.conditions, 0) < 0;
             });
}

/// The latest step that is the gadget's own, or else the latest with two values.
std::optional<std::uint32_t> step_to_split(const Facts& facts, const Case& task,
                                           std::uint32_t gate) {
  std::optional<std::pair<bool, std::uint32_t>> best;
  const auto consider = [&](const Affine& form) {
    for (const Term& term : form.terms()) {
      const bool own =
          term.source >= facts.program.inputs && facts.program.steps.gate[term.source] == gate;
      if (own || is_two_valued(facts.value(term.source))) {
        best = std::max(best, std::optional(std::pair(own, term.source)));
      }
    }
  };
  consider(task.goal);
  std::ranges::for_each(task.conditions, consider);
  return best ? std::optional(best->second) : std::nullopt;
}

Case replaced(Case task, std::uint32_t step, const Affine& value) {
  task.goal = substituted(std::move(task.goal), step, value);
  for (Affine& condition : task.conditions) {
    condition = substituted(std::move(condition), step, value);
  }
  return task;
}

void split_case(const Facts& facts, const Case& task, std::uint32_t step, std::uint32_t gate,
                std::vector<Case>& open) {
  const Steps& steps = facts.program.steps;
  if (step < facts.program.inputs || steps.gate[step] != gate) {
    open.push_back(replaced(task, step, facts.value(step).low));
    open.push_back(replaced(task, step, facts.value(step).high));
    return;
  }
  const Affine form = form_of(facts.program, step);
  const Range& known = facts.known[step];
  if (facts.is_linear(step)) {
    open.push_back(replaced(task, step, form));
    return;
  }
  open.push_back(replaced(task, step, 0));
  open.back().conditions.push_back(-form);
  const Range loose = facts.interval(step);
  if (known.low > loose.low) {
    open.back().conditions.push_back(form - known.low);
  }
  if (known.high > 0) {
    // A bit is often scaled far up, and its form would then outgrow a double.
    open.push_back(replaced(task, step, known.high == known.step() ? known.high : form));
    open.back().conditions.push_back(form - known.step());
    if (known.high < loose.high || known.high == known.step()) {
      open.back().conditions.push_back(known.high - form);
    }
  }
}

}  // namespace

bool prove_by_cases(const Facts& facts, const Affine& form, std::uint32_t gate,
                    std::vector<Affine> conditions) {
  constexpr int most_cases = 64;
  std::vector<Case> open{{form, std::move(conditions)}};
  for (int seen = 0; !open.empty(); ++seen) {
    const Case task = std::move(open.back());
    open.pop_back();
    if (is_closed(facts, task)) {
      continue;
    }
    const std::optional<std::uint32_t> step = step_to_split(facts, task, gate);
    if (!step || seen >= most_cases || task.conditions.size() > 10) {
      return false;
    }
    split_case(facts, task, *step, gate, open);
  }
  return true;
}

}  // namespace relucc::verification
