#include <algorithm>

#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

// Lemmas 17 and 18: for 0 ≤ x < 2^(highest+1), its digit worth 2^i is ⌊x / 2^i⌋ - 2 ⌊x / 2^(i+1)⌋.
// As printed, the first takes ceilings and the wrong neighbour, and the second multiplies by 2^i.
Word binary_digits(Context& context, const Affine& x, int lowest, int highest,
                   const Candidates& candidates) {
  Word digits;
  Affine above;
  for (int place = highest; place >= lowest; --place) {
    const Affine prefix = claimed(context, floor(context, power_of_two(-place) * x, candidates),
                                  {0, power_of_two(highest + 1 - place) - 1, 0});
    digits.push_back(as_bit(context, prefix - 2 * above));
    above = prefix;
  }
  std::ranges::reverse(digits);
  return digits;
}

}  // namespace

// With the magnitude y, z = 1 - 2 sign and C above every y: r(y + Cz - C) - r(y - Cz - C) = zy.
// The printed network is never negative.
Affine decode(Context& context, Bits word) {
  const int q = static_cast<int>(word.size() / 2) - 1;
  Affine y;
  for (std::size_t bit = 0; bit + 1 < word.size(); ++bit) {
    y.add(word[bit], power_of_two(static_cast<int>(bit) - q));
  }
  const Affine z = 1 - 2 * word.back();
  const double large = power_of_two(q + 1) - power_of_two(-q - 1);
  const Affine positive = neuron(context, y + large * z - large);
  return positive - neuron(context, y - large * z - large);
}

// Lemma 16 splits x, and Lemmas 17 and 18 spell out the parts. The sign is 1 - [x ≥ 0]; the printed
// one is an interval test that both values of a bit pass.
Word encode(Context& context, const Affine& x, int q) {
  const Candidates candidates = Candidates::around_magnitude(Type::fixed(q));
  const Affine whole = whole_part(context, x, candidates);
  const Affine fraction = fractional_part(context, x, whole, candidates);
  const Affine is_positive = carried(context, at_least(context, x, 0, q), candidates.depth() - 1);

  Word word = binary_digits(context, fraction, -q, -1, candidates);
  const Word upper = binary_digits(context, whole, 0, q, candidates);
  word.insert(word.end(), upper.begin(), upper.end());
  word.push_back(carried(context, 1 - is_positive, candidates.depth()));
  return word;
}

double encode_neurons(int q) {
  const Candidates candidates = Candidates::around_magnitude(Type::fixed(q));
  return (2 * q + 2) * candidates.neurons() + 3 * static_cast<double>(candidates.depth()) + 5;
}

// Compare and subtract, two layers a bit: the digit worth 2^i is r(1 - 2^q r(2^i - rest)).
Word encode_serially(Context& context, const Affine& x, int q) {
  const double step = power_of_two(-q);
  const Affine positive = neuron(context, x);
  Affine rest =
      claimed(context, positive + neuron(context, -x), {0, power_of_two(q + 1) - step, -q});
  // The sign, and then the digits from the top.
  Word word{as_bit(context, 1 + power_of_two(q) * (positive - neuron(context, x + step)))};
  for (int place = q; place >= -q; --place) {
    const double worth = power_of_two(place);
    word = carried(context, word, 2);
    word.push_back(neuron(context, 1 - power_of_two(q) * neuron(context, worth - rest)));
    rest = claimed(context, carried(context, rest, 2) - worth * word.back(), {0, worth - step, -q});
  }
  std::ranges::reverse(word);
  return word;
}

double serial_encode_neurons(int q) { return 3 + (2.0 * q + 1) * (2 * q + 6); }

}  // namespace relucc::gadgets::paper
