#pragma once

#include <cstddef>

#include "relucc/gadgets/context.hpp"

/// Section A.7 of the paper: arithmetic on words, least significant bit first.
namespace relucc::gadgets::paper {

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

}  // namespace relucc::gadgets::paper
