#pragma once

#include "relucc/gadgets/context.hpp"

/// Lean gadgets on two words of one width, which all come down to carries.
namespace relucc::gadgets {

/// The lowest `width` bits of a + b + carry. `width` is the words', or one more.
[[nodiscard]] Word add_two(Context& context, Bits a, Bits b, const Affine& carry,
                           std::size_t width);
/// [a ≥ b], unsigned.
[[nodiscard]] Affine word_at_least(Context& context, Bits a, Bits b);
[[nodiscard]] Affine words_equal(Context& context, Bits a, Bits b);
/// -x modulo 2^N.
[[nodiscard]] Word negated(Context& context, Bits x);
/// From magnitude and sign to two's complement, which is also the way back.
[[nodiscard]] Word other_signed_form(Context& context, Bits x);

/// The bits that a row may weigh by powers of two, with `spare` bits of room left. Never more than
/// float32 allows: longer rows would save few neurons, and lose that format.
[[nodiscard]] inline std::size_t limb_bits(const Context& context, std::size_t spare) {
  return static_cast<std::size_t>(std::min(context.precision, 24)) - spare;
}
/// The size of the fewest blocks of at most `most` that share `count` evenly.
[[nodiscard]] inline std::size_t even_block(std::size_t count, std::size_t most) {
  const std::size_t blocks = std::max<std::size_t>((count + most - 1) / most, 1);
  return std::max<std::size_t>((count + blocks - 1) / blocks, 1);
}

}  // namespace relucc::gadgets
