#include <algorithm>
#include <map>
#include <optional>

#include "relucc/core/limits.hpp"
#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// The remainder is kept as a few numbers, so that a step costs some neurons for each limb and not
// for each bit. Bits come down into the lowest limb until it is full, and then begin a new one. So
// no carry ever moves up, and it is the divisor's bits that are grouped anew at each step.
//
// In strict layers those bits would then all travel to the last step. There the limbs keep their
// places and hand their top bits up, so that the divisor travels as a few numbers.
class LongDivision {
 public:
  LongDivision(Context& context, Bits divisor, std::size_t width)
      : context_(&context),
        limb_(even_block(width, limb_bits(context, 3))),
        divisor_(without_leading_zeros(divisor)),
        keeps_places_(context.options.layered &&
                      !std::ranges::all_of(divisor, &Affine::is_constant)) {
    if (width * (width / limb_) > limits::neurons / 16) {
      throw InputError("long division on " + std::to_string(width) +
                       " bits would pass the limit on neurons");
    }
  }

  /// Brings a bit down, and gives the quotient's bit. The last step may leave the remainder be.
  Affine step(const Affine& bit, bool subtracts) {
    if (limbs_.empty() && bit == 0) {
      return divisor_.empty() ? 1 : 1 - any_of(*context_, divisor_);
    }
    bring_down(bit);
    Bits rest = divisor_;
    Word differences;
    Affine borrow;
    for (const Limb& limb : std::span(limbs_).first(limbs_.size() - 1)) {
      const Affine t = limb.value - take(rest, limb.bits) - borrow;
      borrow = 1 - nonnegative(*context_, t);
      if (subtracts) {
        differences.push_back(
            context_->between(t + limb.base() * scalable(borrow, t), 0, limb.base() - 1));
      }
    }
    // Any bit of the divisor above the remainder's makes it too large, whatever its weight.
    Limb& top = limbs_.back();
    const std::size_t own = keeps_places_ ? limb_ : top.bits;
    const std::size_t reach =
        rest.size() <= limb_bits(*context_, 3) ? std::max(rest.size(), top.bits) : own;
    const Affine taken = take(rest, reach) + borrow;
    const Affine beyond = rest.empty() ? 0 : power_of_two(static_cast<int>(reach)) * has_one(rest);
    Affine goes =
        nonnegative(*context_, top.value - taken - beyond, power_of_two(static_cast<int>(reach)));
    if (!subtracts || goes == 0) {
      return goes;
    }
    for (std::size_t k = 0; k < differences.size(); ++k) {
      limbs_[k].value = choose_number(*context_, goes, limbs_[k].value, differences[k]);
    }
    top.value = context_->between(top.value - gated(*context_, goes, taken), 0, top.base() - 1);
    return goes;
  }

  Word remainder_bits() {
    Word bits;
    for (const Limb& limb : limbs_) {
      std::ranges::move(resized(digits_of(*context_, limb.value), limb.bits),
                        std::back_inserter(bits));
    }
    return bits;
  }

 private:
  struct Limb {
    Affine value;
    std::size_t bits = 0;

    [[nodiscard]] double base() const { return power_of_two(static_cast<int>(bits)); }
  };

  /// A threshold of t in one layer is too large to weigh by a limb. The next threshold does not
  /// wait for this copy.
  Affine scalable(const Affine& bit, const Affine& t) {
    const bool is_large = context_->options.shallow && !context_->is_integer() &&
                          !context_->fits(t, 2 * context_->range(t).magnitude());
    return is_large ? context_->draft.held(bit) : bit;
  }

  /// Takes so many of the lowest bits off, as a number.
  Affine take(Bits& bits, std::size_t count) {
    const Bits low = part_of(bits, 0, count);
    const auto [number, is_new] = numbers_.try_emplace({bits.size(), low.size()});
    if (is_new) {
      number->second = context_->single(joined(low));
    }
    bits = bits.subspan(low.size());
    return number->second;
  }

  Affine has_one(Bits highest) {
    const auto [flag, is_new] = flags_.try_emplace(highest.size());
    if (is_new) {
      flag->second = any_of(*context_, highest);
    }
    return flag->second;
  }

  void shift_up(Affine carry) {
    for (Limb& limb : limbs_) {
      if (limb.bits < limb_) {
        limb = {context_->single(2 * limb.value + carry), limb.bits + 1};
        return;
      }
      const Affine doubled = 2 * limb.value + carry;
      carry = nonnegative(*context_, limb.value - limb.base() / 2, limb.base());
      limb.value = context_->between(doubled - limb.base() * carry, 0, limb.base() - 1);
    }
    limbs_.push_back({context_->single(carry), 1});
  }

  void bring_down(const Affine& bit) {
    if (keeps_places_) {
      shift_up(bit);
      return;
    }
    if (limbs_.empty() || limbs_[0].bits == limb_) {
      limbs_.emplace(limbs_.begin());
    }
    limbs_[0] = {context_->single(2 * limbs_[0].value + bit), limbs_[0].bits + 1};
  }

  Context* context_;
  std::size_t limb_;
  Bits divisor_;
  bool keeps_places_;
  std::vector<Limb> limbs_;  // of the remainder, lowest first
  // Parts of the divisor, by how many of its bits lie in and above them, and how many in them.
  std::map<std::pair<std::size_t, std::size_t>, Affine> numbers_;
  std::map<std::size_t, Affine> flags_;
};

struct QuotientAndRest {
  Word quotient;
  Word remainder;
};

// The remainder stays below a constant divisor, so if that fits one limb, a step is one threshold.
std::optional<QuotientAndRest> divide_by_constant(Context& context, Bits a, Bits b,
                                                  bool wants_remainder) {
  const auto is_one = [](const Affine& bit) { return bit == 1; };
  const Bits limb = part_of(b, 0, limb_bits(context, 3));
  const auto ones = std::ranges::count_if(b, is_one);
  if (ones == 0 || !std::ranges::all_of(b, &Affine::is_constant)) {
    return std::nullopt;
  }
  if (ones == 1) {
    const auto shift = static_cast<std::size_t>(std::ranges::find_if(b, is_one) - b.begin());
    return {
        {resized(part_of(a, shift, a.size()), a.size()), resized(part_of(a, 0, shift), a.size())}};
  }
  if (std::ranges::count_if(limb, is_one) < ones) {
    return std::nullopt;
  }
  const double divisor = joined(limb).bias();
  Word quotient(a.size());
  Affine rest;
  for (std::size_t k = a.size(); k-- > 0;) {
    const Affine doubled = 2 * rest + a[k];
    quotient[k] = nonnegative(context, doubled - divisor, divisor);
    rest = context.between(doubled - divisor * quotient[k], 0, divisor - 1);
  }
  return {{std::move(quotient),
           wants_remainder ? resized(digits_of(context, rest), a.size()) : Word()}};
}

}  // namespace

Word word_quotient(Context& context, Bits a, Bits b) {
  if (std::optional<QuotientAndRest> result = divide_by_constant(context, a, b, false)) {
    return std::move(result->quotient);
  }
  LongDivision division(context, b, std::max(a.size(), b.size()));
  Word quotient(a.size());
  for (std::size_t k = a.size(); k-- > 0;) {
    quotient[k] = division.step(a[k], k > 0);
  }
  return quotient;
}

Word word_remainder(Context& context, Bits a, Bits b) {
  if (std::optional<QuotientAndRest> result = divide_by_constant(context, a, b, true)) {
    return std::move(result->remainder);
  }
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
