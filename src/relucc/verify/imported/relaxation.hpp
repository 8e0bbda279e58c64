#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "relucc/verify/imported/diagram.hpp"
#include "relucc/verify/imported/extents.hpp"

namespace relucc::imported {

/// Bounds a model on the points of a diagram, by putting lines in place of its ReLUs. Every bound
/// allows for the rounding of its own arithmetic.
class Relaxation {
 public:
  /// The model must outlive this. Throws OutOfReach if it is too large.
  explicit Relaxation(const Model& model);

  /// Finds the extent of every value, and returns false if they are too large to bound. The diagram
  /// must have a point, and test only open variables. Both must last until the next call.
  [[nodiscard]] bool enter(const Diagram& inputs, const Cube& cube);
  [[nodiscard]] const Extents& extents() const { return extents_; }

  struct Bound {
    /// The demand's left side is at least this.
    double least;
    /// Where the lines make it least, and so where a fault is most likely.
    Point suspect;
  };
  [[nodiscard]] Bound bound(const Demand& demand);
  /// Adds to each open variable its share of what the lines cost the last bound.
  void blame_variables(std::span<double> blame);
  /// A tie with the only variable under which the two nearly cancel in the ReLUs that cost the last
  /// bound most, as the equal bits of two words do in a comparator.
  [[nodiscard]] std::optional<Cube::Tie> cancelling_tie(std::uint32_t variable);

 private:
  /// slope · z <= r(z) <= slope · z + gap, over the range of a row's sum z.
  struct Line {
    double slope = 1;
    double gap = 0;
    /// Of the line that is used from below, which may be any from 0 to 1.
    double lower_slope = 1;
    /// How far the ReLU's form ranges on either side.
    double spread = 0;
  };

  [[nodiscard]] std::size_t symbol_of(std::uint32_t variable) const;
  /// The first `count`, or more. Those that were not in use become zero.
  std::span<double> coefficients(std::size_t value, std::size_t count);
  [[nodiscard]] bool relax_row(std::size_t row);
  /// Narrows the extent of a row's sum to the diagram's points. Its form ranges over `loose`.
  void narrow(std::size_t value, const Extent& loose, Extent& sum);
  [[nodiscard]] Triple replace_relu(std::size_t row, const Extent& sum, Triple form);
  [[nodiscard]] Bound substitute(const Demand& demand);
  /// What the row's line cost the last bound, for each unit of its coefficients.
  [[nodiscard]] double cost_of_line(std::size_t row) const;
  void tilt_lines(const Point& point, double step);

  const Model& model_;
  Extents extents_;
  const Diagram* inputs_ = nullptr;
  const Cube* cube_ = nullptr;
  std::vector<std::uint32_t> open_;  // the variable of each of the first symbols
  std::size_t symbols_ = 0;
  /// A value is middle + Σ coefficient · symbol, to within `reach`, and `size` is at least the sum
  /// of the magnitudes of all those. Each symbol lies in [-1, 1], and stands for an open variable,
  /// or for a ReLU's distance from its line.
  Triples forms_;
  std::size_t stride_;
  AlignedDoubles coefficients_;
  std::vector<std::size_t> widths_;  // how many of each value's coefficients are in use
  std::size_t common_width_ = 0;     // of the last row's sources
  std::vector<Line> lines_;          // for each row
  std::vector<double> sizes_;        // of each live row
  std::vector<double> factors_;
  std::vector<double> slopes_;
  std::vector<double> scratch_;
  std::vector<double> relaxed_;
};

}  // namespace relucc::imported
