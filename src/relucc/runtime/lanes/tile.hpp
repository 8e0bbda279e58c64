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
#include "relucc/runtime/batch/inputs.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/lanes/program.hpp"

namespace relucc {

/// One thread's slots. It takes some samples of a batch through a program: load, execute, store.
template <typename Lane>
class Tile {
 public:
  /// The width of a tile is a multiple of this.
  static constexpr std::size_t unit = slot_alignment / sizeof(Lane);
  static constexpr std::size_t width_for(std::size_t samples) {
    const std::size_t step = samples <= unit ? unit : slot_step / sizeof(Lane);
    return (samples + step - 1) / step * step;
  }

  Tile(const Program<Lane>& program, const InputRules& rules, BitSides bits,
       std::size_t most_samples)
      : program_(program),
        rules_(rules),
        bits_(bits),
        slots_(hwy::AllocateAligned<Lane>(program.slot_count * width_for(most_samples) + 1)) {
    if (!slots_) {
      throw std::bad_alloc();
    }
  }

  template <typename Output>
  void evaluate(const Batch& batch, std::size_t first, std::size_t samples, InputHandling handling,
                std::span<Output> outputs) {
    samples_ = samples;
    width_ = width_for(samples);
    if (!load_bits(batch, first)) {
      load_values(batch, first, handling);
    }
    // Spare lanes repeat a sample: leftovers could carry into a neighbouring byte, or be denormal.
    for (std::size_t column = 0; samples < width_ && column < rules_.columns(); ++column) {
      std::fill(slot(column) + samples, slot(column) + width_, slot(column)[0]);
    }
    std::get<Execute<Lane>>(best_kernels().execute)(program_, slots_.get(), width_);
    store(outputs.data() + first * program_.output_slots.size());
  }

 private:
  static constexpr bool is_bytes = std::is_same_v<Lane, std::uint8_t>;

  [[nodiscard]] const LaneConversions<Lane>& conversions() const {
    return std::get<LaneConversions<Lane>>(kernels_.lanes);
  }
  [[nodiscard]] Lane* slot(std::size_t index) const { return slots_.get() + index * width_; }

  /// The quick way in, for bits in contiguous rows or columns. False for anything else.
  bool load_bits(const Batch& batch, std::size_t first) {
    if (!bits_.inputs || batch.columns == 0) {
      return false;
    }
    if constexpr (is_bytes) {
      return read_bit_slots(batch, first, slots_.get());
    } else {
      bit_slots_.resize(batch.columns * width_);
      const bool are_bits = read_bit_slots(batch, first, bit_slots_.data());
      conversions().widen(bit_slots_.data(), bit_slots_.size(), slots_.get());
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

  void load_values(const Batch& batch, std::size_t first, InputHandling handling) {
    values_.resize(batch.columns);
    for (std::size_t sample = 0; sample < samples_; ++sample) {
      rules_.read(batch, first + sample, handling, values_);
      for (std::size_t column = 0; column < values_.size(); ++column) {
        slot(column)[sample] = static_cast<Lane>(values_[column] + program_.input_offset);
      }
    }
  }

  void store(std::uint8_t* rows) {
    const std::vector<std::uint32_t>& outputs = program_.output_slots;
    if constexpr (is_bytes) {
      kernels_.slots_to_rows(slots_.get(), width_, outputs, samples_, rows, scratch_);
    } else {
      bit_slots_.resize(outputs.size() * width_);
      in_order_.resize(outputs.size());
      std::iota(in_order_.begin(), in_order_.end(), 0);
      for (std::size_t column = 0; column < outputs.size(); ++column) {
        conversions().narrow(slot(outputs[column]), width_, bit_slots_.data() + column * width_);
      }
      kernels_.slots_to_rows(bit_slots_.data(), width_, in_order_, samples_, rows, scratch_);
    }
  }

  void store(double* rows) const {
    constexpr std::size_t cache_line = 8;
    const std::vector<std::uint32_t>& outputs = program_.output_slots;
    // Adding, even +0, also turns -0 into 0.
    const double shift = -program_.output_offset;
    for (std::size_t first = 0; first < outputs.size(); first += cache_line) {
      const std::size_t last = std::min(first + cache_line, outputs.size());
      for (std::size_t sample = 0; sample < samples_; ++sample) {
        for (std::size_t column = first; column < last; ++column) {
          rows[sample * outputs.size() + column] = slot(outputs[column])[sample] + shift;
        }
      }
    }
  }

  const BitKernels& kernels_ = best_bit_kernels();
  const Program<Lane>& program_;
  const InputRules& rules_;
  BitSides bits_;
  hwy::AlignedFreeUniquePtr<Lane[]> slots_;
  std::size_t samples_ = 0;
  std::size_t width_ = 0;
  std::vector<double> values_;
  std::vector<std::uint8_t> bit_rows_;
  std::vector<std::uint8_t> bit_slots_;
  std::vector<std::uint8_t> scratch_;
  std::vector<std::uint32_t> in_order_;
};

}  // namespace relucc
