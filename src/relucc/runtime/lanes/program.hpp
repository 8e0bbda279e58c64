#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "relucc/network/network.hpp"
#include "relucc/runtime/schedule.hpp"

namespace relucc {

/// In byte lanes, a value that may be negative is stored with this added.
inline constexpr int byte_offset = 128;

/// Straight-line code over *slots*, each of which holds one value for a tile of samples. An
/// instruction sets a slot to max(floor, bias + Σ weight · slot). Input column c starts in slot c.
///
/// Lane is std::uint8_t, std::int16_t, float or double. Processors multiply no bytes, so those go
/// in pairs: a sum over 16-bit lanes is the pair of sums if both end within 0 to 255, whatever
/// carries passed between them on the way. A neuron's bias therefore has `byte_offset` added, and
/// in place of the maximum, a saturating subtraction of `floor` takes it off again.
///
/// A neuron whose sum may leave int8 is *wide*: it is summed in 16 bits, and its instruction keeps
/// the byte of the result that starts at bit `floor`. If it may pass 255 it has an instruction and
/// a slot for each byte, and its readers have a term for each.
template <typename Lane>
struct Program {
  /// Integers fill both halves of 32 bits, which one load can spread over a vector.
  using Number = std::conditional_t<std::is_integral_v<Lane>, std::uint32_t, Lane>;

  /// For each instruction: twice its number of terms, plus 1 if it is wide; its target; its
  /// sources.
  std::vector<std::uint32_t> code;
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

/// Whether a network that is exact in int16 runs faster in bytes: its inputs and outputs fit int8,
/// and few of its neurons are wide.
[[nodiscard]] bool runs_faster_in_bytes(const Network& network);

/// The claims must show that Lane will do, unless it is double: then they are not read, and each
/// row is summed as a plain loop would, from its bias through its entries in order.
template <typename Lane>
[[nodiscard]] Program<Lane> make_program(const Weights& weights, BitSides bits,
                                         std::span<const Range> claims = {});

}  // namespace relucc
