#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/runtime/batch/bit_kernels.hpp"
#include "relucc/runtime/batch/inputs.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/planes/plane_program.hpp"

namespace relucc {

/// One thread's planes. It takes some samples of a batch through a PlaneProgram, as Tile does
/// through a Program.
class PlaneTile {
 public:
  /// The width of a tile is a multiple of this.
  static constexpr std::size_t unit = 8 * slot_alignment;
  static constexpr std::size_t width_for(std::size_t samples) {
    return (samples + unit - 1) / unit * unit;
  }

  PlaneTile(const PlaneProgram& program, const InputRules& rules, std::size_t most_samples);

  void evaluate(const Batch& batch, std::size_t first, std::size_t samples, InputHandling handling,
                std::span<std::uint8_t> outputs);
  void evaluate(const Batch& batch, std::size_t first, std::size_t samples, InputHandling handling,
                std::span<double> outputs);

 private:
  [[nodiscard]] std::size_t groups() const { return (samples_ + 7) / 8; }
  void execute(const Batch& batch, std::size_t first, std::size_t samples, InputHandling handling);
  /// The quick ways in. False if the batch has another layout, or a value that is no plain bit.
  [[nodiscard]] bool load_columns(const Batch& batch, std::size_t first);
  [[nodiscard]] bool load_rows(const Batch& batch, std::size_t first);
  void load_values(const Batch& batch, std::size_t first, InputHandling handling);
  [[nodiscard]] bool load_bytes(const std::uint8_t* rows);
  void store(std::uint8_t* rows);

  const BitKernels& kernels_ = best_bit_kernels();
  const PlaneProgram& program_;
  const InputRules& rules_;
  std::size_t slot_bytes_;
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> slots_;
  std::size_t samples_ = 0;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint8_t> packed_;
};

}  // namespace relucc
