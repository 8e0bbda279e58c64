#include <algorithm>

#include "relucc/core/limits.hpp"
#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// The remainder is kept as a few numbers of `limb` bits each, so that a step costs some neurons for
// each limb and not for each bit.
class LongDivision {
 public:
  LongDivision(Context& context, Bits divisor, std::size_t width)
      : context_(&context), limb_(even_block(width, limb_bits(context, 3))) {
    if (width * (width / limb_) > limits::neurons / 16) {
      throw InputError("long division on " + std::to_string(width) +
                       " bits would pass the limit on neurons");
    }
    for (std::size_t first = 0; first < width; first += limb_) {
      divisor_.push_back(context.single(joined(part_of(divisor, first, limb_))));
    }
    remainder_.resize(divisor_.size());
  }

  /// Brings a bit down, and gives the quotient's bit. The last step may leave the remainder be.
  Affine step(const Affine& bit, bool subtracts) {
    bring_down(bit);
    Word difference;
    Affine no_borrow = 1;
    for (std::size_t k = 0; k < divisor_.size(); ++k) {
      const Affine t = remainder_[k] - divisor_[k] + no_borrow - 1;
      no_borrow = nonnegative(*context_, t, base());
      difference.push_back(context_->between(t + base() * (1 - no_borrow), 0, base() - 1));
    }
    for (std::size_t k = 0; subtracts && k < divisor_.size() && k * limb_ < taken_; ++k) {
      // A lone limb has no borrows to undo, which halves what its gate must hold.
      const Affine chosen = divisor_.size() == 1
                                ? remainder_[0] - gated(*context_, no_borrow, divisor_[0])
                                : choose_number(*context_, no_borrow, remainder_[k], difference[k]);
      remainder_[k] = context_->between(chosen, 0, most_in_limb(k));
    }
    return no_borrow;
  }

  Word remainder_bits() {
    Word bits;
    for (const Affine& limb : remainder_) {
      std::ranges::move(resized(digits_of(*context_, limb), limb_), std::back_inserter(bits));
    }
    return bits;
  }

 private:
  [[nodiscard]] double base() const { return power_of_two(static_cast<int>(limb_)); }

  // The remainder is never more than the bits brought down so far.
  [[nodiscard]] double most_in_limb(std::size_t k) const {
    return power_of_two(static_cast<int>(std::min(limb_, taken_ - k * limb_))) - 1;
  }

  void bring_down(Affine carry) {
    ++taken_;
    for (Affine& limb : remainder_) {
      const Affine doubled = 2 * limb + carry;
      carry = nonnegative(*context_, limb - base() / 2, base());
      limb = context_->between(doubled - base() * carry, 0, base() - 1);
    }
  }

  Context* context_;
  std::size_t limb_;
  std::size_t taken_ = 0;
  Word divisor_;
  Word remainder_;
};

}  // namespace

Word word_quotient(Context& context, Bits a, Bits b) {
  LongDivision division(context, b, std::max(a.size(), b.size()));
  Word quotient(a.size());
  for (std::size_t k = a.size(); k-- > 0;) {
    quotient[k] = division.step(a[k], k > 0);
  }
  return quotient;
}

Word word_remainder(Context& context, Bits a, Bits b) {
  LongDivision division(context, b, std::max(a.size(), b.size()));
  for (std::size_t k = a.size(); k-- > 0;) {
    division.step(a[k], true);
  }
  return resized(division.remainder_bits(), a.size());
}

// With the remainder below b, twice it and a bit less b · [that ≥ b] is below b again.
Word quotient_by_number(Context& context, Bits a, const Affine& b) {
  const double most = context.range(b).high;
  if (4 * most > context.capacity()) {
    return word_quotient(context, a, digits_of(context, b));
  }
  Word quotient(a.size());
  Affine remainder;
  for (std::size_t k = a.size(); k-- > 0;) {
    const Affine doubled = 2 * remainder + a[k];
    quotient[k] = nonnegative(context, doubled - b, most);
    if (k > 0) {
      // The room below b costs nothing, and its claim lets each step be proved from the last.
      const Affine room =
          context.between(b - 1 - doubled + gated(context, quotient[k], b), 0, most - 1);
      remainder = context.between(b - 1 - room, 0, std::min(most - 1, context.range(doubled).high));
    }
  }
  return quotient;
}

}  // namespace relucc::gadgets
