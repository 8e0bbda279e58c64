#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "relucc/verify/imported/trial.hpp"

namespace relucc::imported {

/// Compares a model with the interpreter's reading of its source, input by input.
class Sampler {
 public:
  /// No more inputs than this are drawn before they are scored.
  static constexpr std::size_t largest_batch = 256;
  /// Both take the columns of the source's input ports. A margin is negative for a failure.
  using Draw = std::function<void(std::span<double> columns)>;
  using Score = std::function<void(std::span<const double> columns, double margin)>;

  /// All three must outlive this.
  Sampler(const Problem& problem, Trial& trial, verification::Deadline& deadline);

  /// Roughly. It goes by sizes and by how often a few inputs need exact arithmetic, and never by
  /// the clock, so that a test can be repeated.
  [[nodiscard]] static double seconds_for_each(const Problem& problem);
  /// Throws OutOfTime.
  void run(std::uint64_t count, const Draw& draw, const Score& score = {});

 private:
  [[nodiscard]] double margin_of(std::size_t lane, std::span<const double> wanted);

  const Problem& problem_;
  Trial& trial_;
  verification::Deadline& deadline_;
  std::vector<Demand> demands_;
};

}  // namespace relucc::imported
