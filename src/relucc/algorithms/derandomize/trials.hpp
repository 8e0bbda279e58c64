#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "relucc/circuit/interpreter.hpp"

namespace relucc {

/// Values for a circuit's random bits, each with its chance, in blocks of 64 for the simulator.
class SeedSet {
 public:
  /// Every value of `bits` bits, each 1 with chance `bias`.
  [[nodiscard]] static SeedSet all(std::size_t bits, double bias);
  /// `count` draws, a multiple of 64, that weigh the same.
  [[nodiscard]] static SeedSet sample(std::size_t bits, double bias, std::size_t count,
                                      std::mt19937_64& random);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t blocks() const { return block_chances_.size(); }
  /// One bit of each seed of a block.
  [[nodiscard]] std::uint64_t word(std::size_t block, std::size_t bit) const;
  [[nodiscard]] std::vector<double> columns(std::size_t seed) const;
  /// The chance of the seeds that are marked, in one word for each block.
  [[nodiscard]] double chance(std::span<const std::uint64_t> marks) const;

 private:
  SeedSet(std::size_t bits, std::size_t size, const std::array<double, 64>& lane_chances);

  std::size_t bits_;
  std::size_t size_;
  std::vector<std::uint64_t> drawn_;  // empty for the set of all seeds
  // A seed's chance is its block's times its lane's. The lanes' are summed for each byte's value.
  std::vector<double> block_chances_;
  std::vector<double> byte_chances_;
};

/// Runs a circuit with outputs of bits on one input under many seeds. It must outlive this.
class Trials {
 public:
  Trials(const Circuit& circuit, const std::vector<bool>& is_random);

  /// The columns of the ports that are not random.
  void set_input(std::span<const double> columns);
  void run(const SeedSet& seeds);
  /// Of the last run: an output column, as one word for each block.
  [[nodiscard]] std::span<const std::uint64_t> output(std::size_t column) const {
    return outputs_[column];
  }
  /// Of the last run: marks the seeds that did not give these output columns.
  [[nodiscard]] std::vector<std::uint64_t> differences(std::span<const double> answer) const;

 private:
  const Circuit* circuit_;
  Simulator simulator_;
  std::vector<Wire> given_;
  std::vector<Wire> random_;
  std::vector<std::vector<std::uint64_t>> outputs_;
  std::uint64_t used_lanes_ = 0;
};

}  // namespace relucc
