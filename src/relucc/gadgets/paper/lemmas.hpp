#pragma once

#include <cstddef>
#include <span>

#include "relucc/gadgets/context.hpp"

namespace relucc::gadgets::paper {

// The paper's lemmas build strict multilayer perceptrons, and so do we: a neuron is kept even
// where its sign is known, and a value that must wait is copied from layer to layer.

/// r(form). Only a neuron that would read nothing is left out, for its value.
[[nodiscard]] Affine neuron(Context& context, const Affine& form);
[[nodiscard]] Word neurons(Context& context, Bits forms);

/// A value that is never negative, that many layers later.
[[nodiscard]] Affine carried(Context& context, Affine value, std::size_t layers);
[[nodiscard]] Word carried(Context& context, Bits values, std::size_t layers);

/// The form, claimed to lie in `known`. Even where that leaves one value, it still reads its
/// neurons.
[[nodiscard]] Affine claimed(Context& context, const Affine& form, const Range& known);
[[nodiscard]] Affine as_bit(Context& context, const Affine& form);

/// The identity network: x = r(x) - r(-x).
[[nodiscard]] Affine identity(Context& context, const Affine& x);

/// Lemma 10: c = r(c) - r(-c), with neurons that have only a bias.
[[nodiscard]] Affine constant(Context& context, double value);

// Section A.2 of the paper, for one column of bits.

/// Lemma 4.
[[nodiscard]] Affine not_bit(Context& context, const Affine& a);
/// Lemma 5.
[[nodiscard]] Affine and_bit(Context& context, const Affine& a, const Affine& b);

/// Lemmas 2 to 8. More than two operands meet in a balanced tree of the lemma's gate.
[[nodiscard]] Affine logic_column(Context& context, GateKind kind, Word bits);
[[nodiscard]] double logic_column_neurons(GateKind kind, double operands);

// Section A.4 of the paper: bits that say where a number lies. Each number is a multiple of 2^-q,
// and so is each threshold.

/// Lemma 11: [x ≥ a].
[[nodiscard]] Affine at_least(Context& context, const Affine& x, double a, int q);
/// Corollary 6: [a ≤ x < b], for a ≤ b.
[[nodiscard]] Affine in_half_open(Context& context, const Affine& x, double a, double b, int q);

/// Lemmas 11 to 13 and Corollaries 6 and 7, for a gate whose ends need not lie on the grid.
[[nodiscard]] Affine interval_gate(Context& context, const Site& site);

/// Lemma 14: whether each x equals its coordinate of the point. `places` holds each one's q.
[[nodiscard]] Affine is_point(Context& context, Bits x, std::span<const double> point,
                              std::span<const int> places);
[[nodiscard]] inline double point_neurons(double dimensions) { return 3 * dimensions + 2; }

/// Lemma 19: x mod 2, for a whole x from -2 to 2.
[[nodiscard]] Affine mod2(Context& context, const Affine& x);

// Lemmas 15 and 16: whole numbers near a multiple of 2^-q, by one branch for each candidate.

/// The whole numbers among which a rounding network chooses.
struct Candidates {
  double lowest = 0;
  double highest = 0;
  int q = 0;
  /// Whether the two ends give 0, as they must in R_q, which does not hold them.
  bool wraps = false;

  /// For R_q, those from -2^(q+1) to 2^(q+1). For a num, those around its range.
  [[nodiscard]] static Candidates around(const Type& type);
  /// Likewise for the type's magnitudes.
  [[nodiscard]] static Candidates around_magnitude(const Type& type);

  [[nodiscard]] std::size_t depth() const;
  [[nodiscard]] double neurons() const;
};

/// Lemma 15, for x from the lowest candidate to the highest.
[[nodiscard]] Affine ceiling(Context& context, const Affine& x, const Candidates& candidates);
[[nodiscard]] Affine floor(Context& context, const Affine& x, const Candidates& candidates);

/// The parts of Lemma 16. The last two lie one layer above the depth of their candidates.
[[nodiscard]] Affine magnitude(Context& context, const Affine& x);
[[nodiscard]] Affine whole_part(Context& context, const Affine& x, const Candidates& candidates);
[[nodiscard]] Affine fractional_part(Context& context, const Affine& x, const Affine& whole,
                                     const Candidates& candidates);

// Section A.5 of the paper: between R_q and words of 2q+2 bits, which hold the magnitude in grid
// steps and then a sign that is 1 for negative.

/// Proposition 1.
[[nodiscard]] Affine decode(Context& context, Bits word);

/// Proposition 2, whose width is exponential in q.
[[nodiscard]] Word encode(Context& context, const Affine& x, int q);
[[nodiscard]] double encode_neurons(int q);

/// The same function, a bit at a time. It is not in the paper, whose bounds for arithmetic in R_q
/// hold only with an encoder this narrow.
[[nodiscard]] Word encode_serially(Context& context, const Affine& x, int q);
[[nodiscard]] double serial_encode_neurons(int q);

// Section A.6 of the paper, and the quantifiers that stand on it.

/// Lemma 22.
[[nodiscard]] Affine minimum(Context& context, Word values);
[[nodiscard]] Affine maximum(Context& context, Word values);
[[nodiscard]] std::size_t minimum_depth(std::size_t count);
[[nodiscard]] double minimum_neurons(double count);

/// Lemma 23. Of an even number of values, the mean of the middle two, unrounded.
[[nodiscard]] Affine median(Context& context, Word values);
[[nodiscard]] inline double median_neurons(double count) { return 2 * count * count; }

/// Lemma 24.
[[nodiscard]] Affine majority(Context& context, Word bits);

/// Lemma 9, given the formula's value for each value of the variable.
[[nodiscard]] Affine for_all(Context& context, Bits copies);
[[nodiscard]] Affine exists(Context& context, Bits copies);

// Section A.7 of the paper: arithmetic on words, least significant bit first.

/// Lemmas 20 and 21: one layer that moves each bit up by `distance`, or down if it is negative.
[[nodiscard]] Word shift(Context& context, Bits word, std::ptrdiff_t distance);

/// Lemma 26: a + b modulo 2^N, in N layers.
[[nodiscard]] Word add(Context& context, Word a, Word b);
[[nodiscard]] inline double add_neurons(double bits) { return 2 * bits * bits; }

/// The sum of n words, as narrow, in at most N ⌈log2 n⌉ layers.
[[nodiscard]] Word add_all(Context& context, std::span<const Word> words);

/// Lemma 27: the two's complement, in N + 1 layers.
[[nodiscard]] Word complement(Context& context, Bits word);
[[nodiscard]] inline double complement_neurons(double bits) { return bits + add_neurons(bits); }

/// Lemmas 28 and 29: from sign and magnitude to two's complement, and also back. The most negative
/// word and minus zero both become 0.
[[nodiscard]] Word switch_signing(Context& context, Bits word);
[[nodiscard]] double switch_signing_neurons(double bits);

/// Lemma 30: the exact sum in two's complement, one bit wider.
[[nodiscard]] Word signed_add(Context& context, Word a, Word b);

/// Lemma 31: a b modulo 2^N.
[[nodiscard]] Word multiply(Context& context, Bits a, Bits b);
[[nodiscard]] inline std::size_t multiply_depth(std::size_t bits) { return 1 + (bits - 1) * bits; }
[[nodiscard]] double multiply_neurons(double bits);

// Section A.8 of the paper: arithmetic in R_q. Its proofs work on words, so each gate stands
// between a serial encoder for each operand and the decoder of Proposition 1.

/// Lemma 32.
[[nodiscard]] Affine modular_add(Context& context, const Affine& a, const Affine& b, int q);
[[nodiscard]] double modular_add_neurons(int q);

/// Lemma 33.
[[nodiscard]] Affine modular_multiply(Context& context, const Affine& a, const Affine& b, int q);
[[nodiscard]] double modular_multiply_neurons(int q);

/// Theorem 2: the universal encoder, which is Lemma 14 at every point of the operands' grid, and
/// one linear read-out. Tables on the same operands share the encoder.
[[nodiscard]] Word table(Context& context, const Site& site);
[[nodiscard]] double table_neurons(std::span<const Type> types);

}  // namespace relucc::gadgets::paper
