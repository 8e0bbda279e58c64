

#include "relucc/circuit/properties.hpp"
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

// As NOT does, and NAND (Lemma 3), NOR and equality.
bool ends_in_not(GateKind kind) {
  return has(kind, property::negates) != has(kind, property::negates_operands);
}

}  // namespace

// not a = r(1 - a).
Affine not_bit(Context& context, const Affine& a) { return neuron(context, 1 - a); }

// a and b = r(a + b - 1).
Affine and_bit(Context& context, const Affine& a, const Affine& b) {
  return neuron(context, a + b - 1);
}

Affine logic_column(Context& context, GateKind kind, Word bits) {
  if (kind == GateKind::imply || kind == GateKind::equal) {
    return (kind == GateKind::imply ? imply_bit : equal_bit)(context, bits[0], bits[1]);
  }
  const auto plain = has(kind, property::negates_operands) ? or_bit : and_bit;
  const Affine result =
      tournament(std::move(bits),
                 std::bind_front(has(kind, property::odd) ? xor_bit : plain, std::ref(context)));
  return ends_in_not(kind) ? not_bit(context, result) : result;
}

double logic_column_neurons(GateKind kind, double operands) {
  const double joins = (has(kind, property::odd) ? 3 : 1) * (operands - 1);
  return joins + (ends_in_not(kind) ? 1 : 0);
}

}  // namespace relucc::gadgets::paper
