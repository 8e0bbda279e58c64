#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "relucc/runtime/plane_program.hpp"
#include "relucc/runtime/program.hpp"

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

template <typename Lane>
struct LaneKernels {
  /// Runs the program on slots of `width` lanes that lie end to end.
  void (*execute)(const Program<Lane>& program, Lane* slots, std::size_t width);
  void (*widen)(const std::uint8_t* bits, std::size_t count, Lane* lanes);
  void (*narrow)(const Lane* lanes, std::size_t count, std::uint8_t* bits);
};

/// The inner loops, as built for one instruction set.
struct Kernels {
  std::string_view target;
  std::tuple<LaneKernels<std::uint8_t>, LaneKernels<std::int16_t>, LaneKernels<float>,
             LaneKernels<double>>
      lanes;
  /// Turns `count` elements of `size` bytes into bytes. False unless each element's representation
  /// is 0 or `one`.
  bool (*read_bits)(const std::byte* elements, std::size_t size, std::uint64_t one,
                    std::size_t count, std::uint8_t* bits);
  /// Transposes `samples` rows of bytes, which lie end to end, into a slot for each column. False
  /// unless all are 0 or 1.
  bool (*rows_to_slots)(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
                        std::uint8_t* slots, std::size_t width, std::vector<std::uint8_t>& scratch);
  /// The reverse, from the chosen slots, whose lanes must all hold 0 or 1.
  void (*slots_to_rows)(const std::uint8_t* slots, std::size_t width,
                        std::span<const std::uint32_t> chosen, std::size_t samples,
                        std::uint8_t* rows, std::vector<std::uint8_t>& scratch);
  /// Packs `samples` rows of bytes into g = ceil(samples / 8) rows: sample s becomes bit s / g of
  /// row s % g, so that each bit holds a run of samples. False unless all are 0 or 1.
  bool (*pack)(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
               std::uint8_t* packed);
  void (*unpack)(const std::uint8_t* packed, std::size_t samples, std::size_t columns,
                 std::uint8_t* rows);
  /// `rows` and `columns` are the source's. A stride is the distance from one row to the next.
  void (*transpose)(const std::uint8_t* source, std::size_t source_stride, std::size_t rows,
                    std::size_t columns, std::uint8_t* target, std::size_t target_stride);
  void (*run_adders)(std::span<const Adder> adders, std::uint8_t* slots, std::size_t slot_bytes);
};

/// Those for the best instruction set that this processor has.
[[nodiscard]] const Kernels& best_kernels();

}  // namespace relucc
