#include <algorithm>

#include "relucc/circuit/properties.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

// Applies an associative gadget to groups of at most `fan_in` bits, and then to their results.
template <typename Gadget>
Affine in_groups(Bits bits, double fan_in, Gadget gadget) {
  const auto most = static_cast<std::size_t>(fan_in);
  Word results;
  while (bits.size() > most) {
    Word next;
    for (std::size_t first = 0; first < bits.size(); first += most) {
      next.push_back(gadget(bits.subspan(first, std::min(most, bits.size() - first))));
    }
    results = std::move(next);
    bits = results;
  }
  return gadget(bits);
}

// The zigzag s - 2 r(s - 1) + 2 r(s - 2) - ... is the parity of a whole s ≥ 0, in one layer.
Affine zigzag_parity(Context& context, const Affine& total, std::size_t most) {
  Word terms{total};
  for (std::size_t corner = 1; corner < most; ++corner) {
    terms.push_back((corner % 2 == 1 ? -2 : 2) * context.relu(total - static_cast<double>(corner)));
  }
  return context.bit(sum(terms));
}

}  // namespace

// For n bits: their AND is r(Σ - n + 1).
Affine all_of(Context& context, Bits bits) {
  return in_groups(bits, context.capacity(), [&](Bits group) {
    return context.relu(sum(group) - (static_cast<double>(group.size()) - 1));
  });
}

Affine any_of(Context& context, Bits bits) { return 1 - all_of(context, inverted(bits)); }

Affine both(Context& context, const Affine& a, const Affine& b) { return context.relu(a + b - 1); }

// For bits: a xor b = a + b - 2 r(a + b - 1).
Affine differ(Context& context, const Affine& a, const Affine& b) {
  Affine total = a + b;
  return context.bit(total.add(context.relu(total - 1), -2));
}

// s - 2 r(s - m) reflects s about the whole number m, which keeps its distance from the even
// numbers and, for s ≤ 2m, brings it into [0, m].
Affine distance_to_even(Context& context, Affine number, double most) {
  while (most > 1) {
    most = std::ceil(most / 2);
    number = context.between(number - 2 * context.relu(number - most), 0, most);
  }
  return number;
}

Affine parity(Context& context, Bits bits) {
  // Constants only flip the result, and must not widen the sum.
  Word varying;
  bool flipped = false;
  for (const Affine& bit : bits) {
    if (bit.is_constant()) {
      flipped = flipped != (bit.bias() != 0);
    } else {
      varying.push_back(bit);
    }
  }
  const bool shallow = context.options.shallow;
  // A zigzag's terms grow as the square of its length, and so do its non-zeros.
  const double fan_in = shallow ? std::min(64.0, std::floor(std::sqrt(context.capacity())))
                                : power_of_two(context.precision - 2);
  const Affine result = in_groups(varying, fan_in, [&](Bits group) {
    return shallow ? zigzag_parity(context, sum(group), group.size())
                   : distance_to_even(context, sum(group), static_cast<double>(group.size()));
  });
  return flipped ? 1 - result : result;
}

// For bits: a - s + r(b - a + 2s - 1) is a where s is 0, and b where it is 1.
Affine choose_bit(Context& context, const Affine& select, const Affine& a, const Affine& b) {
  if (select.is_constant() || a == b) {
    return select.bias() != 0 ? b : a;
  }
  if (a.is_constant() && b.is_constant()) {
    return b.bias() != 0 ? select : 1 - select;
  }
  if (a.is_constant() || b.is_constant()) {
    const Affine taken = a.is_constant() ? select : 1 - select;
    const Affine& varying = a.is_constant() ? b : a;
    return (a.is_constant() ? a : b).bias() == 0 ? both(context, taken, varying)
                                                 : 1 - both(context, taken, 1 - varying);
  }
  return context.bit(a - select + context.relu(b - a + 2 * select - 1));
}

Word choose_word(Context& context, const Affine& select, Bits a, Bits b) {
  return list_of(a.size(),
                 [&](std::size_t bit) { return choose_bit(context, select, a[bit], b[bit]); });
}

Affine logic_gate(Context& context, GateKind kind, Bits bits) {
  if (kind == GateKind::imply) {
    return 1 - both(context, bits[0], 1 - bits[1]);
  }
  Affine result;
  if (bits.size() == 1) {
    result = bits[0];
  } else if (has(kind, property::odd)) {
    result = bits.size() == 2 ? differ(context, bits[0], bits[1]) : parity(context, bits);
  } else {
    result = has(kind, property::negates_operands) ? all_of(context, inverted(bits))
                                                   : all_of(context, bits);
  }
  return has(kind, property::negates) ? 1 - result : result;
}

}  // namespace relucc::gadgets
