#include "relucc/verify/bounds/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "relucc/core/lists.hpp"
#include "relucc/verify/bounds/cases.hpp"
#include "relucc/verify/bounds/cut.hpp"
#include "relucc/verify/bounds/forms.hpp"
#include "relucc/verify/bounds/line.hpp"
#include "relucc/verify/bounds/polynomial.hpp"

namespace relucc::verification {
namespace {

/// What `claim` says that `known` does not.
Range unproved_part(const Range& claim, const Range& known) {
  return {known.low >= claim.low ? -infinity : claim.low,
          known.high <= claim.high ? infinity : claim.high,
          known.exponent >= claim.exponent ? any_range.exponent : claim.exponent};
}

}  // namespace

Sum code_input(Graph& graph, const Range& range) {
  const auto in_steps = [&](double value) { return std::ldexp(value, -range.exponent); };
  if (!(in_steps(range.magnitude()) <= 0x1p53)) {
    throw InexactError();
  }
  const auto top = static_cast<std::uint64_t>(static_cast<std::int64_t>(in_steps(range.high)) -
                                              static_cast<std::int64_t>(in_steps(range.low)));
  Bits code(static_cast<std::size_t>(std::bit_width(top)));
  Literal excess = never;
  for (std::size_t place = 0; place < code.size(); ++place) {
    code[place] = graph.input();
    excess = (top >> place & 1U) != 0 ? graph.both(code[place], excess)
                                      : graph.either(code[place], excess);
  }
  for (std::size_t place = 0; place < code.size(); ++place) {
    code[place] = graph.select(excess, code[place], never ^ ((top >> place & 1U) != 0));
  }
  Sum value = from_unsigned(code, range.exponent);
  if (range.low != 0) {
    value.push_back({always, range.low});
  }
  return value;
}

Analysis::Analysis(Program program, Deadline& limit, const Coder& coder)
    : deadline(limit), facts{std::move(program), {}} {
  for (std::uint32_t input = 0; input < facts.program.inputs; ++input) {
    facts.known.push_back(facts.program.steps.range[input]);
    valuation.assign(input, coder ? coder(graph, input) : code_input(graph, facts.known.back()));
  }
}

std::vector<double> Analysis::input_values(const Assignment& assignment) {
  const std::vector<bool> nodes = evaluate_graph(graph, assignment);
  std::vector<double> values;
  for (std::uint32_t input = 0; input < facts.program.inputs; ++input) {
    const int exponent = facts.program.steps.range[input].exponent;
    std::int64_t steps = 0;
    for (const auto& [literal, weight] : valuation.value(input)) {
      if (nodes[literal.node()] != literal.negated()) {
        steps += static_cast<std::int64_t>(std::ldexp(weight, -exponent));
      }
    }
    values.push_back(std::ldexp(static_cast<double>(steps), exponent));
  }
  return values;
}

void Analysis::accept() {
  const std::uint32_t step = next();
  facts.known.push_back(intersection(facts.interval(step), facts.program.steps.range[step]));
}

// On any input, the first claim to fail has only true ones before it, so its literal is true.
Literal Analysis::assume() {
  const std::uint32_t step = next() - 1;
  const Range& claim = facts.program.steps.range[step];
  const Literal fault =
      outside(graph, valuation.form(step), unproved_part(claim, facts.known[step]));
  facts.known[step] = intersection(facts.known[step], claim);
  const auto has_values = [](const Range& range) { return range.low <= range.high; };
  if (!has_values(claim) || !has_values(facts.known[step])) {
    throw OutOfReach("a claim is false on every input");
  }
  return fault;
}

bool Analysis::examine(const Effort& effort) {
  deadline.tick();
  const std::uint32_t step = next();
  const Range claim = facts.program.steps.range[step];
  facts.known.push_back(facts.interval(step));
  const auto holds = [&] { return lies_within(facts.known[step], claim); };
  if (holds() || !(claim.low <= claim.high)) {
    return holds();
  }
  try {
    if (prove_on_small_cut(step, claim)) {
      return true;
    }
    // A step of no gate packs or unpacks bits, and algebra would multiply out all that made them.
    const bool is_packed =
        facts.program.steps.gate[step] == no_gate && holds_on_address(facts, step, claim);
    if (!is_packed) {
      tighten(step, claim);
    }
    if (is_packed || (!holds() && holds_on_address(facts, step, claim))) {
      facts.known[step] = intersection(facts.known[step], claim);
    }
  } catch (const InexactError&) {  // NOLINT(bugprone-empty-catch): bits reach further than doubles
  }
  if (holds()) {
    return true;
  }
  const Literal fault =
      outside(graph, valuation.form(step), unproved_part(claim, facts.known[step]));
  if (sweeps_first && sweeper.compare(fault, never, effort::glance) == Answer::unknown) {
    sweeper.settle_near(fault, effort::brief);
  }
  if (const Answer answer = sweeper.compare(fault, never, effort); answer != Answer::same) {
    open_claims += answer == Answer::unknown ? 1 : 0;
    return false;
  }
  facts.known[step] = intersection(facts.known[step], claim);
  return true;
}

bool Analysis::prove_on_small_cut(std::uint32_t step, const Range& claim) {
  const std::optional<CutTable> cut = prove_on_cut(facts, step, claim);
  if (!cut) {
    return false;
  }
  facts.known[step] = intersection(facts.known[step], claim);
  const Range range = facts.value(step);
  if (is_two_valued(range) && !valuation.has(step) &&
      std::ranges::all_of(cut->leaves, [&](std::uint32_t leaf) { return valuation.has(leaf); })) {
    const Bits variables =
        list_of(cut->leaves, [&](std::uint32_t leaf) { return valuation.is_high(leaf); });
    const std::vector<bool> table =
        list_of(cut->sums, [&](double sum) { return sum == range.high; });
    valuation.assign_bit(step, from_table(graph, variables, table));
  }
  return true;
}

// The methods for numbers of any width, cheapest first.
void Analysis::tighten(std::uint32_t step, const Range& claim) {
  const Affine form = form_of(facts.program, step);
  const std::uint32_t gate = facts.program.steps.gate[step];
  Range& known = facts.known[step];
  known = intersection(known, bound_along_line(facts, form));
  if (known.high > claim.high && prove_by_cases(facts, form - claim.high, gate)) {
    known = intersection(known, {-infinity, claim.high, known.exponent});
  }
  if (known.low < claim.low && prove_by_cases(facts, claim.low - form, gate)) {
    known = intersection(known, {claim.low, infinity, known.exponent});
  }
  if (lies_within(known, claim) || is_two_valued(claim)) {
    return;
  }
  const Range goal = unproved_part(claim, known);
  known = intersection(known, bound_by_remainders(facts, form, goal));
  if (!lies_within(known, claim)) {
    Polynomial polynomial(facts, deadline);
    polynomial.add(Dyadic(1), {}, form);
    known = intersection(known, std::move(polynomial).bound(goal));
  }
}

void Analysis::settle(std::uint32_t step, const Effort& effort) {
  if (is_two_valued(facts.value(step))) {
    sweeper.settle(valuation.is_high(step), effort);
  }
}

void Analysis::settle_digits(std::uint32_t step, const Effort& effort) {
  const Range range = facts.value(step);
  if (is_two_valued(range) ||
      (!facts.is_linear(step) && !as_gating(facts, form_of(facts.program, step)))) {
    settle(step, effort);
    return;
  }
  const Sum value = gathered(graph, valuation.value(step));
  if (value.size() > width_of(range) + 1 && !lies_within(reach(value), range)) {
    valuation.assign(step, from_bits(to_bits(graph, value, range), range));
  }
  for (const Weighted& term : valuation.value(step)) {
    sweeper.settle(term.literal, effort);
  }
}

void Analysis::discover(std::uint32_t step) {
  constexpr int most = 4;
  const Range range = facts.known[step];
  const double unit = range.step();
  if (range.high <= 0 || unit == 0 || std::isinf(most * unit) || valuation.has(step)) {
    settle(step, effort::light);
    return;
  }
  const Sum form = valuation.form(step);
  Sum levels;
  for (int level = 0; level < most; ++level) {
    const double height = level * unit;
    const Literal above = height >= range.high
                              ? never
                              : sweeper.settle(at_least(graph, form, height + unit), effort::light);
    if (above == never) {
      facts.known[step] = intersection(range, {-infinity, height, range.exponent});
      valuation.assign(step, levels);
      return;
    }
    levels.push_back({above, unit});
  }
}

}  // namespace relucc::verification
