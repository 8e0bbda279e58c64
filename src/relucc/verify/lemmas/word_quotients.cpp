// Long division brings a bit of a down into T, takes the bit q = [T ≥ b], and goes on with T - q b.
// So it is enough to find, for each place, a step that is the threshold [L ≥ 0] of some sum L, and
// to show by algebra that L + b is that T. Dividing by zero then needs no case of its own.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "relucc/verify/bounds/assume.hpp"
#include "relucc/verify/bounds/forms.hpp"
#include "relucc/verify/bounds/polynomial.hpp"
#include "relucc/verify/lemmas/lemma.hpp"
#include "relucc/verify/lemmas/thresholds.hpp"

namespace relucc::verification {
namespace {

constexpr std::size_t widest_limb = 32;
/// This keeps every weight within what a Dyadic can hold.
constexpr std::size_t widest_division = 8192;

/// A sum of steps with weights too large for doubles. Its constant has the key no_step.
class WideForm {
 public:
  /// Adds sign · 2^shift · form.
  void add(double sign, std::size_t shift, const Affine& form) {
    const Dyadic scale(sign, static_cast<int>(shift));
    weights_[no_step].add(form.bias(), scale);
    for (const Term& term : form.terms()) {
      weights_[term.source].add(term.weight, scale);
    }
  }
  void add(double factor, const WideForm& other) {
    for (const auto& [step, weight] : other.weights_) {
      weights_[step].add(factor, weight);
    }
  }
  void add_to(Polynomial& polynomial) const {
    for (const auto& [step, weight] : weights_) {
      polynomial.add(weight, {}, Reading{step, 1, step == no_step ? 1.0 : 0.0}.form());
    }
  }

  /// The greatest value of sign · this, by interval arithmetic.
  [[nodiscard]] Dyadic highest(const Facts& facts, double sign) const {
    Dyadic total;
    for (const auto& [step, weight] : weights_) {
      const Range range = step == no_step ? point_range(1) : facts.value(step);
      if (!std::isfinite(range.magnitude())) {
        throw InexactError();
      }
      total.add(sign * (sign * weight.sign() > 0 ? range.high : range.low), weight);
    }
    return total;
  }

 private:
  std::map<std::uint32_t, Dyadic> weights_;
};

class DivisionFollower {
 public:
  DivisionFollower(const Lemma& lemma, Facts facts, Deadline& deadline)
      : lemma_(lemma),
        facts_(std::move(facts)),
        deadline_(deadline),
        width_(lemma.gate.type.columns()) {
    for (std::size_t place = 0; place < width_; ++place) {
      divisor_.add(1, place, divisor_bit(place));
    }
  }

  bool holds() && {
    std::vector<Affine> quotient(width_);
    for (std::size_t place = width_; place-- > lemma_.result_columns.front();) {
      if (!find_bit(place)) {
        return false;
      }
      quotient[place] = bit_.form();
    }
    WideForm remainder;
    for (std::size_t result = 0; result < lemma_.result_columns.size(); ++result) {
      const std::uint32_t place = lemma_.result_columns[result];
      const std::uint32_t output = lemma_.program.outputs[result];
      remainder.add(1, place, Affine::of(output));
      if (lemma_.gate.kind == GateKind::div && form_of(facts_.program, output) != quotient[place]) {
        return false;
      }
    }
    return lemma_.gate.kind == GateKind::div ||
           (lemma_.result_columns.size() == width_ && is_remainder(remainder));
  }

 private:
  /// All the limbs of T but one have this many bits. That one is the lowest, or else the highest.
  struct Limbs {
    std::size_t size = 0;
    bool is_lowest_full = false;
  };

  [[nodiscard]] std::uint32_t end() const {
    return static_cast<std::uint32_t>(facts_.known.size());
  }

  [[nodiscard]] Affine dividend_bit(std::size_t place) const {
    return lemma_.operands[place].form();
  }
  [[nodiscard]] Affine divisor_bit(std::size_t place) const {
    return lemma_.operands[width_ + place].form();
  }

  /// T - q b is no longer than T, so the result must not be either.
  bool is_remainder(const WideForm& result) {
    return has_few_bits(result) && follows(result, 1, end());
  }

  [[nodiscard]] bool has_few_bits(const WideForm& sum) const {
    Dyadic excess = sum.highest(facts_, 1);
    excess.add(-1, Dyadic(1, static_cast<int>(bits_)));
    return sum.highest(facts_, -1).sign() <= 0 && excess.sign() < 0;
  }

  [[nodiscard]] bool is_wanted(std::size_t place) const {
    return lemma_.gate.kind == GateKind::div &&
           std::ranges::binary_search(lemma_.result_columns, place);
  }

  /// Brings down the bit of a at that place.
  bool find_bit(std::size_t place) {
    place_ = place;
    bits_ += bits_ > 0 || dividend_bit(place) != 0 ? 1 : 0;
    if (bits_ == 0 && !is_wanted(place)) {
      return true;  // T is 0, and stays so whatever q is
    }
    if (bit_.step == no_step) {
      WideForm grown;
      grown.add(2, total_);
      grown.add(1, 0, dividend_bit(place));
      WideForm excess = grown;
      excess.add(-1, divisor_);
      if (excess.highest(facts_, 1).sign() < 0) {
        total_ = std::move(grown);
        return true;
      }
    }
    for (std::uint32_t step = bit_.step == no_step ? 0 : bit_.step; step < end(); ++step) {
      deadline_.tick();
      const std::optional<Threshold> threshold = threshold_of(facts_, step);
      if (threshold &&
          (take_bit({step}, *threshold) || take_bit({step, -1, 1}, threshold->opposite()))) {
        return true;
      }
    }
    return false;
  }

  /// The place from which on it is the OR of the bits of b, if those lie just above T's.
  [[nodiscard]] std::optional<std::size_t> first_flagged(const Threshold& threshold) const {
    Affine count;
    for (std::size_t place = bits_; place < width_; ++place) {
      count += divisor_bit(place);
    }
    for (std::size_t first = bits_; first < std::min(width_, bits_ + widest_limb); ++first) {
      if (threshold.form == count - 1) {
        return first;
      }
      count -= divisor_bit(first);
    }
    return std::nullopt;
  }

  /// The size of the limbs shows once T has two of them.
  bool take_bit(const Reading& bit, const Threshold& threshold) {
    if (bits_ == 0) {
      bit_ = first_flagged(threshold.opposite()) == 0U ? bit : bit_;
      return bit_ == bit;
    }
    const auto take_with = [&](Limbs limbs) {
      std::optional<WideForm> total = total_behind(threshold, limbs);
      if (!total || !is_next_total(*total, bit.step)) {
        return false;
      }
      total_ = std::move(*total);
      bit_ = bit;
      limbs_ = limbs.size < bits_ ? limbs : Limbs();
      return true;
    };
    if (limbs_.size > 0) {
      return take_with(limbs_);
    }
    const auto sizes = std::views::iota(std::size_t{1}, std::min(bits_, widest_limb));
    return take_with({bits_}) ||
           std::ranges::any_of(sizes, [&](std::size_t size) { return take_with({size}); }) ||
           std::ranges::any_of(sizes, [&](std::size_t size) { return take_with({size, true}); });
  }

  // Two numbers of so many bits are equal if they are congruent.
  bool is_next_total(const WideForm& total, std::uint32_t limit) {
    WideForm doubled = total;
    doubled.add(-1, 0, dividend_bit(place_));
    return has_few_bits(total) && follows(doubled, 2, limit);
  }

  /// Takes out of a form the latest bit c that it reads as c - 1, and gives that bit's threshold.
  [[nodiscard]] std::optional<Threshold> take_borrow(Affine& form) const {
    for (const auto [step, weight] : form.terms() | std::views::reverse) {
      if (const auto borrow = std::abs(weight) == 1 ? threshold_of(facts_, step) : std::nullopt) {
        form += weight > 0 ? 1 - Affine::of(step) : Affine::of(step);
        return weight > 0 ? *borrow : borrow->opposite();
      }
    }
    return std::nullopt;
  }

  // A sum S such that the threshold is [S ≥ b], provided that S has no more bits than T.
  //
  // A subtraction in limbs is a chain of thresholds, and for whole w and -M ≤ u < M, the bit
  // [w + [u ≥ 0] - 1 ≥ 0] is [M w + u ≥ 0]. Any bits may stand below the chain's last limb.
  [[nodiscard]] std::optional<WideForm> total_behind(const Threshold& top, Limbs limbs) const {
    const std::size_t limb = limbs.size;
    WideForm total = divisor_for(top.form);
    Affine form = top.form;
    std::size_t shift =
        limbs.is_lowest_full ? (bits_ - 1) / limb * limb : bits_ - std::min(limb, bits_);
    while (const std::optional<Threshold> borrow = shift > 0 ? take_borrow(form) : std::nullopt) {
      const std::size_t size = std::min(limb, shift);
      const double base = power_of_two(static_cast<int>(size));
      if (borrow->span.low < -base || borrow->span.high >= base) {
        return std::nullopt;
      }
      total.add(1, shift, over_operands(std::exchange(form, borrow->form)));
      shift -= size;
    }
    total.add(1, shift, over_operands(form));
    // The borrow b (1 - a) from a single bit takes no threshold if either is a constant.
    const Affine a = dividend_bit(place_);
    const Affine b = divisor_bit(0);
    if (shift == 1 && (a.is_constant() || b.is_constant())) {
      total.add(1, 1, a.is_constant() ? (1 - a.bias()) * b : b.bias() * (1 - a));
      total.add(-1, 0, b);
    }
    for (std::size_t low = 0; low < shift; ++low) {
      total.add(1, low, dividend_bit(place_ + low));
    }
    return total;
  }

  /// b, or if the form reads the OR of its highest bits, b with that in their place.
  [[nodiscard]] WideForm divisor_for(const Affine& form) const {
    for (const auto [step, weight] : form.terms()) {
      const std::optional<Threshold> flag = weight > 1 ? threshold_of(facts_, step) : std::nullopt;
      if (const auto first = flag ? first_flagged(flag->opposite()) : std::nullopt) {
        WideForm divisor;
        divisor.add(1, *first, 1 - Affine::of(step));
        for (std::size_t place = 0; place < *first; ++place) {
          divisor.add(1, place, divisor_bit(place));
        }
        return divisor;
      }
    }
    return divisor_;
  }

  /// With each sum of the operands' bits written out, so that the divisor can cancel.
  [[nodiscard]] Affine over_operands(const Affine& form) const {
    const Program& program = facts_.program;
    Affine result = form;
    for (const Term& term : form.terms()) {
      if (program.steps.kind[term.source] == StepKind::sum &&
          std::ranges::all_of(program.steps.form.sources(term.source),
                              [&](std::uint32_t source) { return source < program.inputs; })) {
        result = substituted(std::move(result), term.source, form_of(program, term.source));
      }
    }
    return result;
  }

  /// Whether a sum of steps before `limit` is factor · (T - q b) modulo 2^bits_, for the latest T
  /// and q.
  bool follows(const WideForm& sum, double factor, std::uint32_t limit) {
    const auto is_congruent = [&](double quotient_bit) {
      WideForm difference = sum;
      difference.add(-factor, total_);
      difference.add(factor * quotient_bit, divisor_);
      Polynomial polynomial(facts_, deadline_);
      difference.add_to(polynomial);
      try {
        return std::move(polynomial).is_multiple(static_cast<int>(bits_));
      } catch (const InexactError&) {
        return false;  // the next threshold may be the right one
      }
    };
    if (bit_.step == no_step) {
      return is_congruent(0);
    }
    const auto window =
        std::span(facts_.known).subspan(bit_.step, std::max(limit, bit_.step + 1) - bit_.step);
    const std::vector<Range> claims(window.begin(), window.end());
    // Fixing q fixes the signs of the ReLUs that it gates.
    return std::ranges::all_of(std::array{false, true}, [&](bool value) {
      const bool holds = !assume_bit(facts_, bit_.step, value) ||
                         !narrow_steps(facts_, bit_.step + 1, limit) ||
                         is_congruent(value == (bit_.scale > 0) ? 1 : 0);
      std::ranges::copy(claims, window.begin());
      return holds;
    });
  }

  const Lemma& lemma_;
  Facts facts_;
  Deadline& deadline_;
  std::size_t width_;
  WideForm divisor_;
  Limbs limbs_;  // once they are known
  // The latest place, the bits of T from its first that may be 1, and T and q themselves.
  std::size_t place_ = 0;
  std::size_t bits_ = 0;
  WideForm total_;
  Reading bit_;
};

}  // namespace

bool prove_long_division(const Lemma& lemma, const Facts& facts, Deadline& deadline) {
  const GateKind kind = lemma.gate.kind;
  return (kind == GateKind::div || kind == GateKind::rem) && lemma.gate.type.is_bits() &&
         lemma.gate.type.columns() <= widest_division &&
         DivisionFollower(lemma, facts, deadline).holds();
}

}  // namespace relucc::verification
