#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/imported/errors.hpp"
#include "relucc/verify/imported/problem.hpp"
#include "relucc/verify/test/tile_simd.hpp"

namespace relucc::imported {

using verification::tile_lanes;

/// A model's outputs on some points, in float64, each with a bound on how far off it is.
class Estimates {
 public:
  explicit Estimates(const Model& model);

  /// Takes 1 to `tile_lanes` points.
  void run(std::span<const Point> points);

  struct Estimate {
    double value;
    double doubt;
  };
  /// Of a demand's left side.
  [[nodiscard]] Estimate of(const Demand& demand, std::size_t lane);
  /// Whether the model's rounding leaves a demand met, if on every point it is met by `margin`.
  [[nodiscard]] bool survives(const Demand& demand, double margin);

 private:
  const Model& model_;
  Extents extents_;
  RoundingErrors errors_;
  bool has_errors_ = false;
  AlignedDoubles tiles_;
  std::vector<double> doubts_;  // for each value
  bool is_too_large_ = false;
};

/// Decides demands on single points: in float64 where that leaves no doubt, and otherwise exactly.
/// It also keeps what a verdict needs of all the points so far.
class Trial {
 public:
  static constexpr std::size_t most_failures = 5;

  /// Both must outlive this.
  Trial(const Problem& problem, verification::Deadline& deadline);

  /// Takes 1 to `tile_lanes` points, which must last while they are checked.
  void load(std::span<const Point> points);
  /// A lower bound on the demands' left sides, which is negative just if one is not met.
  double check(std::size_t lane, std::span<const Demand> demands);

  /// The first point that failed, and a few different ones from among the rest.
  [[nodiscard]] const std::vector<Point>& failures() const { return failures_; }
  /// Whether every demand so far was met by more than the model's rounding could take away.
  [[nodiscard]] bool survives() const { return survives_; }
  /// How many points float64 could not decide.
  [[nodiscard]] std::uint64_t exact_points() const { return exact_points_; }
  /// Bounds that hold on all inputs, which spare finding closer ones where a margin is wide.
  [[nodiscard]] const RoundingErrors& errors_anywhere() const { return anywhere_; }

 private:
  void keep_failure(const Point& point);
  [[nodiscard]] double exact_margin(std::size_t lane, const Demand& demand);
  [[nodiscard]] bool survives_alone(std::size_t lane, const Demand& demand, double margin);

  const Problem& problem_;
  verification::Deadline& deadline_;
  RoundingErrors anywhere_;
  Estimates together_;
  Estimates alone_;
  std::span<const Point> points_;
  std::vector<verification::Dyadic> exact_;
  /// The lanes that `alone_` and `exact_` hold, or `tile_lanes`.
  std::size_t alone_lane_ = tile_lanes;
  std::size_t exact_lane_ = tile_lanes;
  /// How many more points may be run alone. It grows with the tiles, so that such runs stay a
  /// share.
  std::size_t credit_ = 1 << 16;
  std::vector<Point> failures_;
  std::uint64_t exact_points_ = 0;
  bool survives_ = true;
};

}  // namespace relucc::imported
