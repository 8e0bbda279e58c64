#include "relucc/core/progress.hpp"
#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

std::size_t count_of(const Candidates& candidates) {
  return static_cast<std::size_t>(candidates.highest - candidates.lowest) + 1;
}

}  // namespace

// The lemma needs a whole M, and R_q's largest value rounded down is too small.
Candidates Candidates::around(const Type& type) {
  return {std::floor(type.range().low), std::ceil(type.range().high), type.fraction(),
          type.kind() == TypeKind::fixed};
}

Candidates Candidates::around_magnitude(const Type& type) {
  const double most = std::ceil(type.range().magnitude());
  return {type.kind() == TypeKind::fixed ? -most : 0, most, type.fraction()};
}

std::size_t Candidates::depth() const { return 2 + minimum_depth(count_of(*this)); }

double Candidates::neurons() const {
  const double count = highest - lowest + 1;
  return 4 * count + minimum_neurons(count);
}

// Branch n gives n if 0 ≤ n - x < 1, and else more than any candidate; the least branch is ⌈x⌉.
Affine ceiling(Context& context, const Affine& x, const Candidates& candidates) {
  const double too_high = exact_sum(candidates.highest, power_of_two(-candidates.q - 1));
  const std::size_t count = count_of(candidates);
  Word branches;
  branches.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    report_turn("lowering a rounding gate", k, count);
    const double n = candidates.lowest + static_cast<double>(k);
    const double value = candidates.wraps && (k == 0 || k + 1 == count) ? 0 : n;
    const Affine is_chosen = in_half_open(context, n - x, 0, 1, candidates.q);
    branches.push_back(too_high * (1 - is_chosen) + value * is_chosen);
  }
  return claimed(context, minimum(context, std::move(branches)),
                 {candidates.lowest, candidates.highest, 0});
}

// The lemma is titled floor, but its network is the ceiling: ⌊x⌋ = -⌈-x⌉.
Affine floor(Context& context, const Affine& x, const Candidates& candidates) {
  return -ceiling(
      context, -x,
      {0.0 - candidates.highest, 0.0 - candidates.lowest, candidates.q, candidates.wraps});
}

// |x| = r(x) + r(-x).
Affine magnitude(Context& context, const Affine& x) {
  const Range range = context.range(x);
  const Affine positive = neuron(context, x);
  return claimed(context, positive + neuron(context, -x),
                 {0, range.magnitude() + 0.0, range.exponent});
}

Affine whole_part(Context& context, const Affine& x, const Candidates& candidates) {
  return claimed(context, floor(context, magnitude(context, x), candidates),
                 {0, std::floor(context.range(x).magnitude()), 0});
}

Affine fractional_part(Context& context, const Affine& x, const Affine& whole,
                       const Candidates& candidates) {
  return claimed(context, carried(context, magnitude(context, x), candidates.depth()) - whole,
                 {0, 1 - power_of_two(-candidates.q), -candidates.q});
}

}  // namespace relucc::gadgets::paper
