#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "relucc/verify/bounds/facts.hpp"

// Staircases and zigzags: ReLUs and thresholds of one sum t. Along t they are piecewise linear, so
// their extremes lie beside their corners. Whatever a double cannot hold throws InexactError.

namespace relucc::verification {

/// constant + slope · t + Σ weight · relu(t - corner), with the ramps as (corner, weight).
struct Polyline {
  double constant = 0;
  double slope = 0;
  std::vector<std::pair<double, double>> ramps;

  /// Adds weight · relu(scale · t + offset), for a scale that is a power of two.
  void add_ramp(double weight, double scale, double offset);
  void add(double weight, const Polyline& other);
  /// Holds it less `trend` · t, for t in the span.
  [[nodiscard]] Range over(const Range& span, double trend = 0) const;
  /// The slope, zero or a power of two, from which it strays least.
  [[nodiscard]] double trend(const Range& span) const;
  /// A straight line that differs from it by multiples of 2^exponent, if the span is short and
  /// there is one.
  [[nodiscard]] std::optional<Polyline> unwrapped(const Range& span, int exponent) const;
};

/// Reads steps as functions of t, the form of a ReLU.
class Line {
 public:
  /// The line beneath a ReLU or a threshold, if the step is one. The facts must outlive it.
  [[nodiscard]] static std::optional<Line> beneath(const Facts& facts, std::uint32_t step);

  [[nodiscard]] const Affine& form() const { return form_; }
  [[nodiscard]] const Range& span() const { return span_; }
  /// The multiple of t that has the form's weight on the first source of t.
  [[nodiscard]] double slope_in(const Affine& form) const;
  /// Empty unless the step is made of ReLUs of t.
  [[nodiscard]] std::optional<Polyline> read(std::uint32_t step);

 private:
  Line(const Facts& facts, Affine form, const Range& span)
      : facts_(&facts), form_(std::move(form)), span_(span) {}

  [[nodiscard]] std::optional<Polyline> read_within(std::uint32_t step, int depth);
  [[nodiscard]] std::optional<Polyline> read_clipped(std::uint32_t step, const Affine& form) const;
  [[nodiscard]] bool add_ramp(Polyline& polyline, double weight, const Affine& form) const;

  const Facts* facts_;
  Affine form_;
  Range span_;
  int visits_left_ = 1 << 16;
};

/// Holds a form whose latest terms lie on one line.
[[nodiscard]] Range bound_along_line(const Facts& facts, const Affine& form);

}  // namespace relucc::verification
