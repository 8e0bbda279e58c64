// a - w relu(t) is the lesser of a and a - w t. Opening the ReLUs of a minimum in this way, latest
// first, leaves the list of linear forms that it is the least of, whatever order it compared them
// in.

#include <algorithm>
#include <optional>
#include <utility>

#include "relucc/verify/bounds/forms.hpp"
#include "relucc/verify/lemmas/lemma.hpp"

namespace relucc::verification {
namespace {

std::optional<std::vector<Affine>> as_minimum(const Facts& facts, const Affine& value,
                                              Deadline& deadline) {
  const Program& program = facts.program;
  std::vector<Affine> open{value};
  std::vector<Affine> linear;
  while (!open.empty()) {
    deadline.tick();
    const Affine form = std::move(open.back());
    open.pop_back();
    if (form.is_constant() || form.terms().back().source < program.inputs) {
      linear.push_back(form);
      continue;
    }
    const auto [step, weight] = form.terms().back();
    if (const Range range = facts.value(step); range.low == range.high) {
      open.push_back(substituted(form, step, range.low));
      continue;
    }
    if (!facts.is_linear(step)) {
      if (weight > 0 || linear.size() > program.steps.size()) {
        return std::nullopt;
      }
      open.push_back(substituted(form, step, 0));
    }
    open.push_back(substituted(form, step, form_of(program, step)));
  }
  return linear;
}

/// Whether each of `upper` is never below some one of `lower`.
bool dominates(const Facts& facts, const std::vector<Affine>& upper,
               const std::vector<Affine>& lower) {
  return std::ranges::all_of(upper, [&](const Affine& high) {
    return std::ranges::find(lower, high) != lower.end() ||
           std::ranges::any_of(
               lower, [&](const Affine& low) { return interval_of(facts, high - low).low >= 0; });
  });
}

}  // namespace

bool prove_extremum(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  const GateKind kind = lemma.gate.kind;
  if (lemma.gate.type.columns() != 1 || (kind != GateKind::min && kind != GateKind::max &&
                                         kind != GateKind::abs && kind != GateKind::relu)) {
    return false;
  }
  const double sign = kind == GateKind::min ? 1 : -1;
  std::vector<Affine> wanted;
  wanted.reserve(lemma.operands.size() + 1);
  for (const Reading& operand : lemma.operands) {
    wanted.push_back(sign * operand.form());
  }
  if (kind == GateKind::abs || kind == GateKind::relu) {
    wanted.push_back(kind == GateKind::abs ? -wanted[0] : Affine());
  }
  const auto found = as_minimum(facts, sign * Affine::of(lemma.program.outputs[0]), deadline);
  return found && dominates(facts, *found, wanted) && dominates(facts, wanted, *found);
}

}  // namespace relucc::verification
