#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <numeric>
#include <span>
#include <vector>

#include "relucc/runtime/batch/bit_kernels.hpp"
#include "relucc/runtime/batch/bit_reader.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/lanes/numbers.hpp"
#include "relucc/runtime/lanes/program.hpp"
#include "relucc/runtime/tile.hpp"

namespace relucc {

/// The slots of a Program.
template <typename Lane>
class LaneTile final : public Tile {
 public:
  /// The width of a tile is a multiple of this.
  static constexpr std::size_t unit = slot_alignment / sizeof(Lane);
  static constexpr std::size_t width_for(std::size_t samples) {
    const std::size_t step = samples <= unit ? unit : slot_step / sizeof(Lane);
    return (samples + step - 1) / step * step;
  }

  LaneTile(const Program<Lane>& program, BitSides bits, std::size_t most_samples)
      : program_(program),
        bits_(bits),
        slots_(hwy::AllocateAligned<Lane>(program.slot_count * width_for(most_samples) + 1)) {
    if (!slots_) {
      throw std::bad_alloc();
    }
  }

  void load(std::size_t first_column, const Batch& batch, std::size_t first, std::size_t samples,
            const InputRules& rules, InputHandling handling) override {
    samples_ = samples;
    width_ = width_for(samples);
    if (!load_bits(batch, first, slot(first_column)) &&
        !load_valid_numbers(batch, first, rules.ranges(), program_.input_offset,
                            slots_from(first_column))) {
      load_values(batch, first, rules, handling, slot(first_column));
    }
    // Spare lanes repeat a sample: leftovers could carry into a neighbouring byte, or be denormal.
    for (std::size_t column = 0; samples < width_ && column < batch.columns; ++column) {
      Lane* const lanes = slot(first_column + column);
      std::fill(lanes + samples, lanes + width_, lanes[0]);
    }
  }

  void execute() override {
    std::get<Execute<Lane>>(best_kernels().execute)(program_, slots_.get(), width_);
  }

  void store(std::size_t first_column, std::size_t columns, std::uint8_t* rows) override {
    const auto outputs = std::span(program_.output_slots).subspan(first_column, columns);
    if constexpr (is_bytes) {
      kernels_.slots_to_rows(slots_.get(), width_, outputs, samples_, rows, scratch_);
    } else {
      bit_slots_.resize(columns * width_);
      in_order_.resize(columns);
      std::iota(in_order_.begin(), in_order_.end(), 0);
      for (std::size_t column = 0; column < columns; ++column) {
        conversions().narrow(slot(outputs[column]), width_, bit_slots_.data() + column * width_);
      }
      kernels_.slots_to_rows(bit_slots_.data(), width_, in_order_, samples_, rows, scratch_);
    }
  }

  void store(std::size_t first_column, std::size_t columns, double* rows) override {
    store_numbers(slots_from(0), std::span(program_.output_slots).subspan(first_column, columns),
                  program_.output_offset, rows);
  }

  void feed_back(std::size_t first_column, std::size_t columns) override {
    // By way of a copy, since an output may lie in the slot of any input.
    fed_back_.resize(columns * width_);
    Lane* copy = fed_back_.data();
    for (const std::uint32_t output : std::span(program_.output_slots).last(columns)) {
      copy = std::copy_n(slot(output), width_, copy);
    }
    if (const int shift = program_.input_offset - program_.output_offset; shift != 0) {
      for (Lane& lane : fed_back_) {
        lane = static_cast<Lane>(lane + static_cast<Lane>(shift));
      }
    }
    std::ranges::copy(fed_back_, slot(first_column));
  }

 private:
  static constexpr bool is_bytes = std::is_same_v<Lane, std::uint8_t>;

  [[nodiscard]] const LaneConversions<Lane>& conversions() const {
    return std::get<LaneConversions<Lane>>(kernels_.lanes);
  }
  [[nodiscard]] Lane* slot(std::size_t index) const { return slots_.get() + index * width_; }
  [[nodiscard]] LaneSlots<Lane> slots_from(std::size_t index) const {
    return {slot(index), width_, samples_};
  }

  /// The quick way in, for bits in contiguous rows or columns. False for anything else.
  bool load_bits(const Batch& batch, std::size_t first, Lane* slots) {
    if (!bits_.inputs || batch.columns == 0) {
      return false;
    }
    if constexpr (is_bytes) {
      return read_bit_slots(batch, first, slots);
    } else {
      bit_slots_.resize(batch.columns * width_);
      const bool are_bits = read_bit_slots(batch, first, bit_slots_.data());
      conversions().widen(bit_slots_.data(), bit_slots_.size(), slots);
      return are_bits;
    }
  }

  bool read_bit_slots(const Batch& batch, std::size_t first, std::uint8_t* slots) {
    bool are_bits = true;
    for (std::size_t column = 0; are_bits && column < batch.columns; ++column) {
      are_bits = read_bit_column(batch, column, first, samples_, slots + column * width_);
    }
    if (are_bits) {
      return true;
    }
    const std::uint8_t* const rows = read_bit_rows(batch, first, samples_, bit_rows_);
    return rows != nullptr &&
           kernels_.rows_to_slots(rows, samples_, batch.columns, slots, width_, scratch_);
  }

  /// The slow way in, which says what is wrong with a value, or makes do with it.
  void load_values(const Batch& batch, std::size_t first, const InputRules& rules,
                   InputHandling handling, Lane* slots) {
    values_.resize(batch.columns);
    for (std::size_t sample = 0; sample < samples_; ++sample) {
      rules.read(batch, first + sample, handling, values_);
      for (std::size_t column = 0; column < values_.size(); ++column) {
        slots[column * width_ + sample] =
            static_cast<Lane>(values_[column] + program_.input_offset);
      }
    }
  }

  const BitKernels& kernels_ = best_bit_kernels();
  const Program<Lane>& program_;
  BitSides bits_;
  hwy::AlignedFreeUniquePtr<Lane[]> slots_;
  std::size_t samples_ = 0;
  std::size_t width_ = 0;
  std::vector<double> values_;
  std::vector<Lane> fed_back_;
  std::vector<std::uint8_t> bit_rows_;
  std::vector<std::uint8_t> bit_slots_;
  std::vector<std::uint8_t> scratch_;
  std::vector<std::uint32_t> in_order_;
};

}  // namespace relucc
