#include "relucc/runtime/program.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

std::uint32_t modulo_16_bits(double whole) {
  const double small = std::abs(whole) < 0x1p31 ? whole : std::fmod(whole, 0x1p16);
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(small)) & 0xffffU;
}

template <typename Lane>
class ProgramWriter {
 public:
  ProgramWriter(const Weights& weights, BitSides bits)
      : weights_(weights), slot_of_(weights.inputs + weights.rows.size()) {
    if constexpr (is_bytes) {
      program_.input_offset = bits.inputs ? 0 : byte_offset;
      program_.output_offset = bits.outputs ? 0 : byte_offset;
    }
  }

  Program<Lane> write() && {
    const std::vector<std::uint32_t> order = schedule_rows(weights_);
    readers_ = count_readers(weights_, order);
    program_.slot_count = weights_.inputs;
    std::iota(slot_of_.begin(), slot_of_.begin() + static_cast<std::ptrdiff_t>(weights_.inputs), 0);
    program_.slots.reserve(weights_.rows.source.size() + order.size());
    program_.numbers.reserve(weights_.rows.source.size() + 2 * order.size());
    for (std::size_t step = 0; step < order.size(); ++step) {
      report_turn("scheduling", step, order.size());
      write_row(order[step]);
    }
    const auto outputs = std::span(slot_of_).subspan(weights_.inputs + weights_.neurons);
    program_.output_slots.assign(outputs.begin(), outputs.end());
    return std::move(program_);
  }

 private:
  using Number = typename Program<Lane>::Number;
  static constexpr bool is_bytes = std::is_same_v<Lane, std::uint8_t>;

  static Number weight_number(double weight) {
    if constexpr (std::is_integral_v<Lane>) {
      return modulo_16_bits(weight) * 0x10001U;
    } else {
      return static_cast<Lane>(weight);
    }
  }

  /// A pair of bytes takes the value once for each.
  static Number lane_number(double value) { return weight_number(is_bytes ? 257 * value : value); }

  static Number floor_number(bool rectify) {
    if constexpr (is_bytes) {
      return lane_number(rectify ? byte_offset : 0);
    } else if constexpr (std::is_integral_v<Lane>) {
      return lane_number(rectify ? 0 : std::numeric_limits<Lane>::min());
    } else {
      return rectify ? 0 : -std::numeric_limits<Lane>::infinity();
    }
  }

  [[nodiscard]] double offset_bias(std::size_t row) const {
    double bias = weights_.rows.bias[row];
    if constexpr (is_bytes) {
      bias += row < weights_.neurons ? byte_offset : program_.output_offset;
      const auto sources = weights_.rows.sources(row);
      for (std::size_t entry = 0; entry < sources.size(); ++entry) {
        if (sources[entry] < weights_.inputs) {
          bias -= program_.input_offset * weights_.rows.weights(row)[entry];
        }
      }
    }
    return bias;
  }

  /// The slot that was freed last, as it is the likeliest to be in the cache.
  std::uint32_t take_slot() {
    if (free_slots_.empty()) {
      return static_cast<std::uint32_t>(program_.slot_count++);
    }
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  void write_row(std::size_t row) {
    const auto sources = weights_.rows.sources(row);
    const auto factors = weights_.rows.weights(row);
    std::uint32_t& target = slot_of_[weights_.inputs + row];
    std::size_t entry = 0;
    do {
      const bool continues = entry > 0;
      const std::size_t end =
          std::min(sources.size(), entry + longest_instruction - (continues ? 1 : 0));
      const std::size_t first_slot = program_.slots.size();
      program_.slots.push_back(0);
      program_.numbers.push_back(floor_number(end == sources.size() && row < weights_.neurons));
      program_.numbers.push_back(lane_number(continues ? 0 : offset_bias(row)));
      if (continues) {
        program_.slots.push_back(target);
        program_.numbers.push_back(weight_number(1));
      }
      for (; entry < end; ++entry) {
        program_.slots.push_back(slot_of_[sources[entry]]);
        program_.numbers.push_back(weight_number(factors[entry]));
        if (--readers_[sources[entry]] == 0) {
          free_slots_.push_back(slot_of_[sources[entry]]);
        }
      }
      // Each lane is read before it is written, so the target may be a source that ends here.
      target = continues ? target : take_slot();
      program_.slots[first_slot] = target;
      extend_run(static_cast<std::uint32_t>(program_.slots.size() - first_slot - 1));
    } while (entry < sources.size());
  }

  void extend_run(std::uint32_t terms) {
    if (program_.runs.empty() || program_.runs.back().terms != terms) {
      program_.runs.push_back({terms, 0});
    }
    ++program_.runs.back().instructions;
  }

  const Weights& weights_;
  std::vector<std::uint32_t> slot_of_;
  std::vector<std::uint32_t> readers_;
  std::vector<std::uint32_t> free_slots_;
  Program<Lane> program_;
};

}  // namespace

template <typename Lane>
Program<Lane> make_program(const Weights& weights, BitSides bits) {
  return ProgramWriter<Lane>(weights, bits).write();
}

template Program<std::uint8_t> make_program(const Weights&, BitSides);
template Program<std::int16_t> make_program(const Weights&, BitSides);
template Program<float> make_program(const Weights&, BitSides);
template Program<double> make_program(const Weights&, BitSides);

}  // namespace relucc
