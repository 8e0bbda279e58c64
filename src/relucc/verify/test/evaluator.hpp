#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/verify/program.hpp"
#include "relucc/verify/test/tile_simd.hpp"

namespace relucc::verification {

/// Evaluates a program in float64, a tile of samples at a time. It measures each value's size and
/// grid as it goes, so it knows without any claim whether it has rounded.
class Evaluator {
 public:
  /// Sets of samples, with sample k in bit k.
  struct Doubts {
    std::uint64_t rounded = 0;
    std::uint64_t outside_claim = 0;
  };

  /// The program must outlive the evaluator.
  explicit Evaluator(const Program& program);

  /// Takes 1 to `tile_lanes` rows of valid inputs, and writes as many rows of outputs.
  Doubts run(std::span<const double> inputs, std::size_t samples, std::span<double> outputs);

  /// The same without rows: fill every lane of every input, run, and read the outputs.
  [[nodiscard]] std::span<double> input(std::size_t column) { return tile(slots_[column]); }
  Doubts run();
  [[nodiscard]] std::span<const double> output(std::size_t column) {
    return tile(slots_[program_->outputs[column]]);
  }

 private:
  /// What is known of a tile's values.
  struct Measure {
    double magnitude = 0;
    int exponent = 0;
  };

  [[nodiscard]] std::span<double> tile(std::uint32_t slot) {
    return std::span(tiles_).subspan(first_ + slot * tile_lanes, tile_lanes);
  }
  void run_step(std::uint32_t step, Doubts& doubts);
  void run_step_by_lane(std::uint32_t step, Doubts& doubts);

  const Program* program_;
  std::vector<std::uint32_t> slots_;         // for each step
  std::vector<std::uint32_t> source_slots_;  // for each term
  std::vector<std::int16_t> weight_grids_;   // for each term
  std::vector<Measure> measures_;            // for each slot
  std::vector<double> tiles_;
  std::size_t first_ = 0;  // where the tiles begin, on a cache line
};

}  // namespace relucc::verification
