#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "relucc/runtime/schedule.hpp"

namespace relucc {

/// The most terms in one instruction. A longer row takes several, each reading the sum so far.
inline constexpr std::size_t longest_instruction = 8;

/// In byte lanes, a value that may be negative is stored with this added.
inline constexpr int byte_offset = 128;

/// Straight-line code over *slots*, each of which holds one value for a tile of samples. An
/// instruction sets a slot to max(floor, bias + Σ weight · slot). Input column c starts in slot c.
///
/// Lane is std::uint8_t, std::int16_t, float or double. Processors multiply no bytes, so those go
/// in pairs: a sum over 16-bit lanes is the pair of sums if both end within 0 to 255, whatever
/// carries passed between them on the way. A neuron's bias therefore has `byte_offset` added, and
/// in place of the maximum, a saturating subtraction of `floor` takes it off again.
template <typename Lane>
struct Program {
  /// Integers fill both halves of 32 bits, which one load can spread over a vector.
  using Number = std::conditional_t<std::is_integral_v<Lane>, std::uint32_t, Lane>;

  /// Consecutive instructions with the same number of terms.
  struct Run {
    std::uint32_t terms;
    std::uint32_t instructions;
  };

  std::vector<Run> runs;
  /// For each instruction, its target and then its sources.
  std::vector<std::uint32_t> slots;
  /// For each instruction, its floor, its bias and then its weights.
  std::vector<Number> numbers;
  std::vector<std::uint32_t> output_slots;
  std::size_t slot_count = 0;
  int input_offset = 0;
  int output_offset = 0;
};

/// Which sides of a network hold nothing but bits.
struct BitSides {
  bool inputs = false;
  bool outputs = false;
};

/// The network must be exact in Lane, unless that is double: then each row is summed as a plain
/// loop would, from its bias through its entries in order.
template <typename Lane>
[[nodiscard]] Program<Lane> make_program(const Weights& weights, BitSides bits);

}  // namespace relucc
