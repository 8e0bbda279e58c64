#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace relucc {

template <typename Lane>
struct LaneConversions {
  void (*widen)(const std::uint8_t* bits, std::size_t count, Lane* lanes);
  void (*narrow)(const Lane* lanes, std::size_t count, std::uint8_t* bits);
};

/// Planes whose bytes lie in pieces of equal size.
template <typename Byte>
struct Pieces {
  Byte* first;
  std::size_t plane_stride;
  std::size_t piece_stride;
};

/// The loops that move bits between a batch and a tile's slots, as built for one instruction set.
struct BitKernels {
  std::tuple<LaneConversions<std::int16_t>, LaneConversions<float>, LaneConversions<double>> lanes;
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
  /// Copies `bytes` bytes of each plane.
  void (*copy_planes)(Pieces<const std::uint8_t> source, Pieces<std::uint8_t> target,
                      std::size_t planes, std::size_t bytes, std::size_t piece_bytes);
};

/// Those for the best instruction set that this processor has.
[[nodiscard]] const BitKernels& best_bit_kernels();

}  // namespace relucc
