

#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

// Lemma 6, without the outer ReLU that Table 1 does not count: a or b = 1 - r(1 - a - b).
Affine or_bit(Context& context, const Affine& a, const Affine& b) {
  return 1 - neuron(context, 1 - a - b);
}

// Lemma 7: a xor b = r(r(a + b) - 2 r(a + b - 1)).
Affine xor_bit(Context& context, const Affine& a, const Affine& b) {
  const Affine total = neuron(context, a + b);
  return neuron(context, as_bit(context, total - 2 * and_bit(context, a, b)));
}

// Lemma 8, which as printed is NOR: a implies b = 1 - r(a - b).
Affine imply_bit(Context& context, const Affine& a, const Affine& b) {
  return 1 - neuron(context, a - b);
}

// Lemma 2: [a = b] = r(1 - r(r(a - b) + r(b - a))).
Affine equal_bit(Context& context, const Affine& a, const Affine& b) {
  const Affine above = neuron(context, a - b);
  return not_bit(context, neuron(context, as_bit(context, above + neuron(context, b - a))));
}

template <typename Lemma>
Affine in_pairs(Context& context, Word bits, Lemma lemma) {
  while (bits.size() > 1) {
    Word next;
    for (std::size_t k = 0; k < bits.size(); k += 2) {
      next.push_back(k + 1 < bits.size() ? lemma(context, bits[k], bits[k + 1]) : bits[k]);
    }
    bits = std::move(next);
  }
  return bits[0];
}

}  // namespace

// not a = r(1 - a).
Affine not_bit(Context& context, const Affine& a) { return neuron(context, 1 - a); }

// a and b = r(a + b - 1).
Affine and_bit(Context& context, const Affine& a, const Affine& b) {
  return neuron(context, a + b - 1);
}

Affine logic_column(Context& context, GateKind kind, Word bits) {
  switch (kind) {
    case GateKind::bit_not:
      return not_bit(context, bits[0]);
    case GateKind::bit_and:
      return in_pairs(context, std::move(bits), and_bit);
    case GateKind::bit_or:
      return in_pairs(context, std::move(bits), or_bit);
    case GateKind::bit_xor:
      return in_pairs(context, std::move(bits), xor_bit);
    case GateKind::nand:  // Lemma 3
      return not_bit(context, in_pairs(context, std::move(bits), and_bit));
    case GateKind::nor:
      return not_bit(context, in_pairs(context, std::move(bits), or_bit));
    case GateKind::imply:
      return imply_bit(context, bits[0], bits[1]);
    case GateKind::equal:
      return equal_bit(context, bits[0], bits[1]);
    default:
      throw InternalError("not a logic gate");
  }
}

double logic_column_neurons(GateKind kind, double operands) {
  switch (kind) {
    case GateKind::bit_not:
    case GateKind::nand:
    case GateKind::nor:
      return operands;
    case GateKind::bit_xor:
      return 3 * (operands - 1);
    case GateKind::equal:
      return 4;
    default:
      return operands - 1;
  }
}

}  // namespace relucc::gadgets::paper
