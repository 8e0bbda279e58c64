#include "relucc/runtime/lanes/program.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <unordered_map>

#include "relucc/core/progress.hpp"
#include "relucc/network/slots.hpp"

namespace relucc {
namespace {

std::uint32_t modulo_16_bits(double whole) {
  const double small = std::abs(whole) < 0x1p31 ? whole : std::fmod(whole, 0x1p16);
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(small)) & 0xffffU;
}

bool fits_int8(const Range& range) { return range.low >= -128 && range.high <= 127; }

bool takes_two_bytes(const Range& claim) { return claim.high > 255; }

template <typename Lane>
class ProgramWriter {
 public:
  ProgramWriter(const Weights& weights, BitSides bits, std::span<const Range> claims)
      : weights_(weights), claims_(claims) {
    if constexpr (is_bytes) {
      program_.input_offset = bits.inputs ? 0 : byte_offset;
      program_.output_offset = bits.outputs ? 0 : byte_offset;
    }
  }

  Program<Lane> write() && {
    const std::vector<std::uint32_t> order = schedule_rows(weights_);
    slots_ = Slots(count_readers(weights_, order));
    for (std::size_t input = 0; input < weights_.inputs; ++input) {
      slots_.write(input);
    }
    program_.code.reserve(weights_.rows.source.size() + 2 * order.size());
    program_.numbers.reserve(weights_.rows.source.size() + 2 * order.size());
    for (std::size_t step = 0; step < order.size(); ++step) {
      report_turn("scheduling", step, order.size());
      write_row(order[step]);
    }
    for (std::size_t row = weights_.neurons; row < weights_.rows.size(); ++row) {
      program_.output_slots.push_back(slots_.of(weights_.inputs + row));
    }
    program_.slot_count = slots_.count();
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

  static Number floor_number(bool rectify) {
    if constexpr (is_bytes) {
      return weight_number(rectify ? 257 * byte_offset : 0);
    } else if constexpr (std::is_integral_v<Lane>) {
      return weight_number(rectify ? 0 : std::numeric_limits<Lane>::min());
    } else {
      return rectify ? 0 : -std::numeric_limits<Lane>::infinity();
    }
  }

  [[nodiscard]] Number bias_number(std::size_t row, bool is_wide) const {
    double bias = weights_.rows.bias[row];
    if constexpr (is_bytes) {
      const auto sources = weights_.rows.sources(row);
      for (std::size_t entry = 0; entry < sources.size(); ++entry) {
        if (sources[entry] < weights_.inputs) {
          bias -= program_.input_offset * weights_.rows.weights(row)[entry];
        }
      }
      if (!is_wide) {
        // A pair of bytes takes the value once for each.
        bias = 257 * (bias + (row < weights_.neurons ? byte_offset : program_.output_offset));
      }
    }
    return weight_number(bias);
  }

  /// Returns the place in the code that awaits the target.
  std::size_t write_instruction(std::size_t row, bool is_wide, Number floor) {
    const std::size_t start = program_.code.size();
    program_.code.insert(program_.code.end(), {0, 0});
    program_.numbers.insert(program_.numbers.end(), {floor, bias_number(row, is_wide)});
    const auto add_term = [&](std::uint32_t slot, double weight) {
      program_.code.push_back(slot);
      program_.numbers.push_back(weight_number(weight));
    };
    const auto sources = weights_.rows.sources(row);
    for (std::size_t entry = 0; entry < sources.size(); ++entry) {
      const double weight = weights_.rows.weights(row)[entry];
      add_term(slots_.of(sources[entry]), weight);
      if (const auto high = high_slots_.find(sources[entry]); high != high_slots_.end()) {
        add_term(high->second, 256 * weight);
      }
    }
    const std::size_t terms = program_.code.size() - start - 2;
    program_.code[start] = static_cast<std::uint32_t>(2 * terms + (is_wide ? 1 : 0));
    return start + 1;
  }

  void release(std::uint32_t value) {
    slots_.read(value);
    if (const auto high = high_slots_.find(value);
        high != high_slots_.end() && !slots_.is_awaited(value)) {
      slots_.give_back(high->second);
      high_slots_.erase(high);
    }
  }

  void write_row(std::size_t row) {
    const auto value = static_cast<std::uint32_t>(weights_.inputs + row);
    const bool is_wide = is_bytes && !fits_int8(claims_[row]);
    if (is_wide && takes_two_bytes(claims_[row])) {
      const std::size_t target = write_instruction(row, true, 8);
      program_.code[target] = high_slots_[value] = slots_.take();
    }
    const std::size_t target =
        write_instruction(row, is_wide, is_wide ? 0 : floor_number(row < weights_.neurons));
    // Each lane is read before it is written, so the target may be a source that ends here.
    for (const std::uint32_t source : weights_.rows.sources(row)) {
      release(source);
    }
    program_.code[target] = slots_.write(value);
  }

  const Weights& weights_;
  std::span<const Range> claims_;
  Slots slots_;
  std::unordered_map<std::uint32_t, std::uint32_t> high_slots_;  // of values in two bytes
  Program<Lane> program_;
};

}  // namespace

bool runs_faster_in_bytes(const Network& network) {
  const std::span<const Range> claims = network.claims;
  const std::size_t inputs = network.input_columns();
  if (!std::ranges::all_of(column_ranges(network.inputs), fits_int8) ||
      !std::ranges::all_of(claims.subspan(network.neuron_count()), fits_int8)) {
    return false;
  }
  // A term costs 1 in bytes, and 2 in a wide instruction or in int16.
  std::size_t cost = 0;
  for (std::size_t row = 0; row < claims.size(); ++row) {
    std::size_t terms = 0;
    for (const std::uint32_t source : network.rows.sources(row)) {
      terms += source >= inputs && takes_two_bytes(claims[source - inputs]) ? 2 : 1;
    }
    cost += terms * (fits_int8(claims[row]) ? 1 : 2) * (takes_two_bytes(claims[row]) ? 2 : 1);
  }
  return cost < 2 * network.rows.source.size();
}

template <typename Lane>
Program<Lane> make_program(const Weights& weights, BitSides bits, std::span<const Range> claims) {
  return ProgramWriter<Lane>(weights, bits, claims).write();
}

template Program<std::uint8_t> make_program(const Weights&, BitSides, std::span<const Range>);
template Program<std::int16_t> make_program(const Weights&, BitSides, std::span<const Range>);
template Program<float> make_program(const Weights&, BitSides, std::span<const Range>);
template Program<double> make_program(const Weights&, BitSides, std::span<const Range>);

}  // namespace relucc
