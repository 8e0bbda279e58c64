

#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

// Clears the sign of zero, as s - r(s - Σ bits), and decodes.
Affine signed_number(Context& context, Bits magnitude, const Affine& sign, int q) {
  Word word = neurons(context, magnitude);
  const Affine next_sign = neuron(context, sign);
  word.push_back(as_bit(context, next_sign - neuron(context, sign - sum(magnitude))));
  return claimed(context, decode(context, word), Type::fixed(q).range());
}

// Two encoders in front of the lemma, and signed_number behind it.
double neurons_around(int q) { return 2 * serial_encode_neurons(q) + 2 * q + 5; }

}  // namespace

// Adds exactly in two's complement, converts back, and drops the top bit of the magnitude. The
// printed proof adds in 2q+2 bits and never converts back, which wraps to the wrong sign.
Affine modular_add(Context& context, const Affine& a, const Affine& b, int q) {
  Word first = switch_signing(context, encode_serially(context, a, q));
  Word second = switch_signing(context, encode_serially(context, b, q));
  const Word total =
      switch_signing(context, signed_add(context, std::move(first), std::move(second)));
  return signed_number(context, Bits(total).first(total.size() - 2), total.back(), q);
}

double modular_add_neurons(int q) {
  return neurons_around(q) + 2 * switch_signing_neurons(2 * q + 2) + add_neurons(2 * q + 3) +
         switch_signing_neurons(2 * q + 3);
}

// Multiplies the magnitudes in 4q+2 bits, and adds the bit worth half a step to itself, which
// rounds to nearest with ties away from zero. The sign is the sum of the two signs, modulo 2.
Affine modular_multiply(Context& context, const Affine& a, const Affine& b, int q) {
  const auto places = static_cast<std::size_t>(q);
  const std::size_t bits = 4 * places + 2;
  Word first = encode_serially(context, a, q);
  Word second = encode_serially(context, b, q);
  const Affine sign = add(context, {first.back()}, {second.back()})[0];
  for (Word* word : {&first, &second}) {
    word->pop_back();
    word->resize(bits);
  }
  Word product = multiply(context, first, second);
  Word half(bits);
  half[places - 1] = product[places - 1];
  const Word rounded = add(context, std::move(product), std::move(half));
  return signed_number(context, Bits(rounded).subspan(places, 2 * places + 1),
                       carried(context, sign, multiply_depth(bits) + bits - 1), q);
}

double modular_multiply_neurons(int q) {
  const double bits = 4 * q + 2;
  const double sign = 2 + bits * bits;
  return neurons_around(q) + multiply_neurons(bits) + add_neurons(bits) + sign;
}

}  // namespace relucc::gadgets::paper
