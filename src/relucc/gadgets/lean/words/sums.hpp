#pragma once

#include "relucc/gadgets/context.hpp"

/// Sums of many words, and so products.
namespace relucc::gadgets {

/// gate · 2^shift · bits, where `gate` is a bit. It does not own the bits.
struct Addend {
  Bits bits;
  std::size_t shift = 0;
  Affine gate = 1;
};

/// The sum modulo 2^width.
[[nodiscard]] Word sum_words(Context& context, std::vector<Addend> addends, std::size_t width);

/// The addends of a · b.
[[nodiscard]] std::vector<Addend> partial_products(Bits a, Bits b);

}  // namespace relucc::gadgets
