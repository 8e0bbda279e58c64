#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace relucc {

/// A function of up to six inputs: bit p is its value where input i is bit i of p.
using Truth = std::uint64_t;

inline constexpr unsigned truth_inputs = 6;
inline constexpr Truth always = ~Truth{0};
inline constexpr std::array<Truth, truth_inputs> input_truth{
    0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
    0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};

/// All ones to complement a word of samples by XOR, or else zero.
[[nodiscard]] inline std::uint64_t flip(bool invert) { return invert ? ~std::uint64_t{0} : 0; }

/// An input's values on the 64 points from 64 · `word` on, where input i is bit i of the point.
[[nodiscard]] inline Truth input_word(std::size_t input, std::size_t word) {
  return input < truth_inputs ? input_truth[input]
                              : flip(((word >> (input - truth_inputs)) & 1U) != 0);
}

/// The function with one input fixed.
[[nodiscard]] inline Truth cofactor(Truth truth, unsigned input, bool value) {
  const Truth kept = truth & (value ? input_truth[input] : ~input_truth[input]);
  return kept | (value ? kept >> (1U << input) : kept << (1U << input));
}

[[nodiscard]] inline bool depends_on(Truth truth, unsigned input) {
  return (((truth >> (1U << input)) ^ truth) & ~input_truth[input]) != 0;
}

/// For low <= high.
[[nodiscard]] inline Truth swap_inputs(Truth truth, unsigned low, unsigned high) {
  const unsigned shift = (1U << high) - (1U << low);
  const Truth changed = ((truth >> shift) ^ truth) & input_truth[low] & ~input_truth[high];
  return truth ^ changed ^ (changed << shift);
}

/// The bits set. Without a target that has the instruction, std::popcount is a library call.
[[nodiscard]] inline unsigned count_ones(std::uint64_t word) {
  word -= (word >> 1U) & 0x5555555555555555U;
  word = (word & 0x3333333333333333U) + ((word >> 2U) & 0x3333333333333333U);
  word = (word + (word >> 4U)) & 0x0f0f0f0f0f0f0f0fU;
  return static_cast<unsigned>((word * 0x0101010101010101U) >> 56U);
}

}  // namespace relucc
