// With the signs of its operands fixed, a quotient of numbers is that of two whole numbers, A and
// B. Its digits are thresholds, and the lowest is right if what is left for it, A less B times the
// others, lies from 0 up to 2 B. Algebra shows that this rest is the sum beneath that threshold.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "relucc/verify/bounds/assume.hpp"
#include "relucc/verify/bounds/cases.hpp"
#include "relucc/verify/bounds/forms.hpp"
#include "relucc/verify/bounds/polynomial.hpp"
#include "relucc/verify/lemmas/lemma.hpp"
#include "relucc/verify/lemmas/thresholds.hpp"

namespace relucc::verification {
namespace {

/// One choice of signs.
class QuotientCase {
 public:
  QuotientCase(const Lemma& lemma, const Facts& claims, Deadline& deadline)
      : lemma_(lemma), claims_(claims), facts_(claims), deadline_(deadline) {}

  /// The sign of a is -1, or 1 for the rest. That of b may be 0.
  bool holds(double a_sign, double b_sign) && {
    const Reading a = lemma_.operands.size() == 2 ? lemma_.operands[0] : Reading{no_step, 1, 1};
    const Reading& b = lemma_.operands.back();
    if (!assume_sign(a, a_sign, 0) || !assume_sign(b, b_sign, 1) ||
        !narrow_through_relus(facts_, deadline_)) {
      return true;
    }
    const Affine result = Affine::of(lemma_.program.outputs[0]);
    if (b_sign == 0) {
      return is_zero(facts_, result);
    }
    const double scale = 1 / lemma_.gate.type.range().step();
    dividend_ = exact_product(scale, a_sign * scale) * a.form();
    divisor_ = b_sign * scale * b.form();
    size_ = a_sign * b_sign * scale * result;
    if (interval_of(facts_, dividend_).exponent < 0 || interval_of(facts_, divisor_).exponent < 0) {
      return false;
    }
    return divisor_.is_constant() ? leaves_a_remainder()
                                  : find_digits() && digits_are_right() && gives_digits();
  }

 private:
  static constexpr std::size_t most_digits = 256;

  [[nodiscard]] std::uint32_t end() const {
    return static_cast<std::uint32_t>(facts_.known.size());
  }

  /// A positive operand is at least `least` grid steps.
  bool assume_sign(const Reading& operand, double sign, double least) {
    const double step = std::min(lemma_.operand_types.front().range().step(),
                                 lemma_.operand_types.back().range().step());
    return sign == 0  ? assume_between(facts_, operand, 0, 0)
           : sign > 0 ? assume_between(facts_, operand, least * step, infinity)
                      : assume_between(facts_, operand, -infinity, -step);
  }

  [[nodiscard]] std::optional<Range> range_of(const Facts& facts, const Affine& form) const {
    Polynomial polynomial(facts, deadline_);
    polynomial.add(Dyadic(1), {}, form);
    return std::move(polynomial).residue(std::nullopt);
  }

  [[nodiscard]] bool is_zero(const Facts& facts, const Affine& form) const {
    const std::optional<Range> range = range_of(facts, form);
    return range && range->low == 0 && range->high == 0;
  }

  [[nodiscard]] bool leaves_a_remainder() const {
    const std::optional<Range> rest = range_of(facts_, dividend_ - divisor_.bias() * size_);
    return rest && rest->low >= 0 && rest->high < divisor_.bias();
  }

  /// They are the thresholds that subtract the divisor, which may have a step of its own.
  bool find_digits() {
    for (auto step = static_cast<std::uint32_t>(facts_.program.inputs); step < end(); ++step) {
      if (claims_.value(step).low >= 1 && is_zero(facts_, Affine::of(step) - divisor_)) {
        divisor_ = Affine::of(step);
      }
    }
    const Term mark = divisor_.terms()[0];
    for (std::uint32_t step = end(); step-- > 0;) {
      const std::optional<Threshold> threshold = threshold_of(claims_, step);
      const double weight = threshold ? weight_of(threshold->form, mark.source) : 0;
      if (std::abs(weight) == std::abs(mark.weight)) {
        const bool is_negated = weight == mark.weight;
        if (digits_.empty()) {
          excess_ = is_negated ? threshold->opposite().form : threshold->form;
        }
        digits_.push_back(is_negated ? Reading{step, -1, 1} : Reading{step});
      }
    }
    return !digits_.empty() && digits_.size() <= most_digits;
  }

  [[nodiscard]] bool digits_are_right() const {
    Polynomial identity(facts_, deadline_);
    identity.add(Dyadic(1), {}, dividend_ - divisor_ - excess_);
    for (std::size_t place = 1; place < digits_.size(); ++place) {
      identity.add(Dyadic(-1, static_cast<int>(place)), {}, digits_[place].form(), divisor_);
    }
    return std::move(identity).is_multiple(std::nullopt) &&
           prove_by_cases(facts_, -excess_ - divisor_, no_gate) &&
           prove_by_cases(facts_, excess_ - divisor_ + 1, no_gate);
  }

  /// Whether the result's size is `wanted` wherever these digits all have that value.
  [[nodiscard]] bool size_is(const Affine& wanted, std::span<const Reading> digits,
                             bool value) const {
    Facts facts = facts_;
    const bool can_be = std::ranges::all_of(digits, [&](const Reading& digit) {
      return assume_bit(facts, digit.step, value == (digit.scale > 0));
    });
    return !can_be || !narrow_steps(facts, digits_[0].step + 1, end()) ||
           is_zero(facts, size_ - wanted);
  }

  // A digit too high for the type saturates a fixed<q>. A num's type holds every quotient.
  [[nodiscard]] bool gives_digits() const {
    const Range& range = lemma_.gate.type.range();
    const double most = range.magnitude() / range.step();
    const auto kept =
        std::min<std::size_t>(digits_.size(), std::bit_width(static_cast<std::uint64_t>(most)));
    Affine low;
    for (std::size_t place = 0; place < kept; ++place) {
      low.add(digits_[place].form(), power_of_two(static_cast<int>(place)));
    }
    const auto high = std::span(digits_).subspan(kept);
    return size_is(low, high, false) && (lemma_.gate.type.kind() != TypeKind::fixed ||
                                         std::ranges::all_of(high, [&](const Reading& digit) {
                                           return size_is(most, {&digit, 1}, true);
                                         }));
  }

  const Lemma& lemma_;
  const Facts& claims_;
  Facts facts_;
  Deadline& deadline_;
  // A, B and the result's magnitude, as whole numbers.
  Affine dividend_;
  Affine divisor_;
  Affine size_;
  std::vector<Reading> digits_;  // lowest first
  Affine excess_;                // the lowest digit is [excess ≥ 0]
};

}  // namespace

bool prove_number_division(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  const GateKind kind = lemma.gate.kind;
  if ((kind != GateKind::div && kind != GateKind::reciprocal) || lemma.gate.type.is_bits()) {
    return false;
  }
  return std::ranges::all_of(std::array{-1.0, 0.0, 1.0}, [&](double b_sign) {
    return QuotientCase(lemma, facts, deadline).holds(1, b_sign) &&
           QuotientCase(lemma, facts, deadline).holds(-1, b_sign);
  });
}

}  // namespace relucc::verification
