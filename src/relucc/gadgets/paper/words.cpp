#include <array>
#include <functional>
#include <utility>

#include "relucc/core/progress.hpp"
#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

// The shift matrix alone, with no layer of its own.
Word displaced(Bits word, std::ptrdiff_t distance) {
  Word result(word.size());
  for (std::ptrdiff_t bit = 0; bit < std::ssize(word); ++bit) {
    if (const std::ptrdiff_t from = bit - distance; from >= 0 && from < std::ssize(word)) {
      result[static_cast<std::size_t>(bit)] = word[static_cast<std::size_t>(from)];
    }
  }
  return result;
}

Word masked(Context& context, const Affine& keep, Bits word) {
  return list_of(word, [&](const Affine& bit) { return and_bit(context, keep, bit); });
}

}  // namespace

Word shift(Context& context, Bits word, std::ptrdiff_t distance) {
  return neurons(context, displaced(word, distance));
}

// Each layer is Lemma 25. With s = a + b in each column, the column keeps r(s) - 2 r(s - 1), which
// is a xor b, and hands r(s - 1), which is a and b, to the next. Table 1 has a row for n words but
// the paper no network. The same layer with r(s - t) keeps the sum for any s ≤ 2t, and so serves.
Word add_all(Context& context, std::span<const Word> words) {
  Word columns(words[0].size());
  for (const Word& word : words) {
    std::ranges::transform(columns, word, columns.begin(), std::plus());
  }
  std::vector<double> most(columns.size(), static_cast<double>(words.size()));
  Word kept = columns;
  while (std::ranges::max(most) > 1) {
    report_progress("lowering an adder", 0, 0);
    Affine carry;
    double most_carry = 0;
    for (std::size_t bit = 0; bit < columns.size(); ++bit) {
      const double half = std::ceil(most[bit] / 2);
      const Affine total = neuron(context, columns[bit]);
      const Affine excess = neuron(context, columns[bit] - half);
      kept[bit] = claimed(context, total - 2 * excess, {0, half, 0});
      columns[bit] = kept[bit] + carry;
      carry = excess;
      most[bit] = half + std::exchange(most_carry, most[bit] - half);
    }
  }
  return kept;  // the last layer's carries are all 0
}

Word add(Context& context, Word a, Word b) {
  return add_all(context, std::array{std::move(a), std::move(b)});
}

// -a = 1 + not a.
Word complement(Context& context, Bits word) {
  Word one(word.size());
  one[0] = 1;
  return add(context, std::move(one), neurons(context, inverted(word)));
}

// With the sign s and the other bits m: (not s and m) + (s and -m).
Word switch_signing(Context& context, Bits word) {
  const std::size_t wait = word.size() + 1;
  Word rest(word.begin(), word.end());
  rest.back() = 0;
  const Affine is_positive = carried(context, not_bit(context, word.back()), wait - 1);
  const Affine is_negative = carried(context, word.back(), wait);
  Word kept = masked(context, is_positive, carried(context, rest, wait));
  return add(context, std::move(kept), masked(context, is_negative, complement(context, rest)));
}

double switch_signing_neurons(double bits) {
  return (bits + 1) * (bits + 1) + complement_neurons(bits) + 2 * bits + add_neurons(bits);
}

Word signed_add(Context& context, Word a, Word b) {
  a.push_back(a.back());
  b.push_back(b.back());
  return add(context, std::move(a), std::move(b));
}

// Horner's rule from the top bit of a: double the total, and add b where the bit is set. Every row
// is formed in the first layer, and waits for its turn.
Word multiply(Context& context, Bits a, Bits b) {
  const std::size_t bits = a.size();
  Word total = masked(context, a.back(), b);
  for (std::size_t done = 1; done < bits; ++done) {
    Word row = carried(context, masked(context, a[bits - 1 - done], b), (done - 1) * bits);
    total = add(context, displaced(total, 1), std::move(row));
  }
  return total;
}

double multiply_neurons(double bits) {
  const double waiting = bits * bits * (bits - 1) * (bits - 2) / 2;
  return bits * bits + waiting + (bits - 1) * add_neurons(bits);
}

}  // namespace relucc::gadgets::paper
