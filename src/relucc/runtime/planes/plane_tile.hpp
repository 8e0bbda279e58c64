#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/runtime/batch/bit_kernels.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/planes/plane_code.hpp"
#include "relucc/runtime/tile.hpp"

namespace relucc {

/// The blocks of a PlaneCode.
class PlaneTile final : public Tile {
 public:
  /// The width of a tile is a multiple of this.
  static constexpr std::size_t unit = 8 * slot_alignment;
  static constexpr std::size_t width_for(std::size_t samples) {
    return (samples + unit - 1) / unit * unit;
  }

  PlaneTile(const PlaneCode& code, std::size_t most_samples);

  void load(std::size_t first_column, const Batch& batch, std::size_t first, std::size_t samples,
            const InputRules& rules, InputHandling handling) override;
  void execute() override;
  void store(std::size_t first_column, std::size_t columns, std::uint8_t* rows) override;
  void store(std::size_t first_column, std::size_t columns, double* rows) override;
  void feed_back(std::size_t first_column, std::size_t columns) override;
  void run_packed(const PackedBatch& batch, std::size_t first, std::size_t samples,
                  const InputRules& rules) override;
  bool run_steps(const Sequences& inputs, std::uint8_t* outputs,
                 std::size_t sample_stride) override;

 private:
  /// Calls visit(block, first, samples) for each block that is in use.
  void for_blocks(const auto& visit) const;
  void store_bytes(const std::uint8_t* planes, std::size_t samples, std::size_t columns,
                   std::uint8_t* rows);
  /// The quick ways in. False if the batch has another layout, or a value that is no plain bit.
  [[nodiscard]] bool load_columns(const Batch& rows, std::uint8_t* planes);
  [[nodiscard]] bool load_rows(const Batch& rows, std::uint8_t* planes);
  [[nodiscard]] bool load_bytes(const std::uint8_t* rows, std::size_t samples, std::size_t columns,
                                std::uint8_t* planes);

  const BitKernels& kernels_ = best_bit_kernels();
  const PlaneCode& code_;
  std::size_t plane_bytes_;
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> memory_;  // the scratch, and then the blocks
  std::size_t samples_ = 0;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint8_t> packed_;
  std::vector<std::uint8_t> step_planes_;
};

}  // namespace relucc
