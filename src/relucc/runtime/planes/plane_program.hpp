#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/network/network.hpp"
#include "relucc/runtime/schedule.hpp"

namespace relucc {

/// A full adder on slots. Its targets may be among its sources.
struct Adder {
  std::array<std::uint32_t, 3> sources;
  std::uint32_t sum;
  std::uint32_t carry;
  /// All ones if the last source is read inverted, and otherwise 0.
  std::uint32_t inversion;
};

/// A network's arithmetic in binary, over *planes*: slots that hold one binary digit of a value,
/// for eight samples a byte. Each row is summed in as many digits as its claim needs, often two.
///
/// Input column c starts in slot c, and the slot after those must hold zeros. The outputs end in
/// the last slots, in order.
struct PlaneProgram {
  std::vector<Adder> adders;
  std::size_t slot_count = 0;
  std::size_t outputs = 0;
};

/// For a network from bits to bits whose claims are trusted. Nothing unless it
/// has_small_whole_numbers, or if it would take much more than `most_adders`.
[[nodiscard]] std::optional<PlaneProgram> make_plane_program(const Weights& weights,
                                                             std::span<const Range> claims,
                                                             std::size_t most_adders);

}  // namespace relucc
