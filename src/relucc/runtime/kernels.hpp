#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>

#include "relucc/runtime/lanes/program.hpp"
#include "relucc/runtime/planes/plane_program.hpp"

namespace relucc {

/// A slot's size and address are multiples of the widest vector.
inline constexpr std::size_t slot_alignment = 64;

/// Wide slots spread the cost of each instruction over more samples; narrow ones stay in the cache.
/// Not a power of two, or the same lanes of every slot would compete for a few cache sets.
inline constexpr std::size_t best_slot_bytes = 12 * slot_alignment;

/// The same for a PlaneProgram, whose slots hold eight samples a byte.
inline constexpr std::size_t best_plane_bytes = 6 * slot_alignment;

/// The kernels are slow on what is left of a slot after its last multiple of this.
inline constexpr std::size_t slot_step = 4 * slot_alignment;

/// Runs the program on slots of `width` lanes that lie end to end.
template <typename Lane>
using Execute = void (*)(const Program<Lane>& program, Lane* slots, std::size_t width);

/// The inner loops, as built for one instruction set.
struct Kernels {
  std::string_view target;
  std::tuple<Execute<std::uint8_t>, Execute<std::int16_t>, Execute<float>, Execute<double>> execute;
  void (*run_adders)(std::span<const Adder> adders, std::uint8_t* slots, std::size_t slot_bytes);
};

/// Those for the best instruction set that this processor has.
[[nodiscard]] const Kernels& best_kernels();

}  // namespace relucc
