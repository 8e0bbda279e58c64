#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/network/imported/interface.hpp"
#include "relucc/verify/imported/rows_simd.hpp"

namespace relucc::imported {

/// On some set of inputs, a value is a multiple of 2^grid from `low` to `high`.
struct Extent {
  double low = 0;
  double high = 0;
  int grid = 0;

  [[nodiscard]] double magnitude() const { return std::max(-low, high); }
};

/// A Triple for each value, laid out for `weigh_triples`.
class Triples {
 public:
  explicit Triples(std::size_t values) : middles_(values), reaches_(values), sizes_(values) {}

  void set(std::size_t value, const Triple& triple) {
    middles_[value] = triple.middle;
    reaches_[value] = triple.reach;
    sizes_[value] = triple.size;
  }
  [[nodiscard]] Triple weighed(const RowView& row) const {
    return weigh_triples(row, middles_.data(), reaches_.data(), sizes_.data());
  }

 private:
  std::vector<double> middles_;
  std::vector<double> reaches_;
  std::vector<double> sizes_;
};

/// Doubles that begin on a cache line.
class AlignedDoubles {
 public:
  explicit AlignedDoubles(std::size_t count) : doubles_(count + list_step) {}
  [[nodiscard]] double* data();

 private:
  std::vector<double> doubles_;
};

struct LiveRow {
  /// Without the terms that are zero on the whole set.
  RowView terms;
  /// At least |bias| + Σ |weight · value|.
  double size = 0;
  /// Of the sum, by interval arithmetic.
  Extent extent;
};

/// Follows ranges and grids through the rows. Whoever evaluates the rows narrows each range.
class Extents {
 public:
  /// Past this size nothing is bounded, so that no product overflows and underflow stays harmless.
  static constexpr double largest = 1e60;
  /// More than all the underflow in any one bound.
  static constexpr double dust = 1e-200;

  /// The model must outlive this.
  explicit Extents(const Model& model);

  /// More than the relative error of any sum that is taken in float64 over a row or over the
  /// model's values.
  [[nodiscard]] double slop() const { return slop_; }
  [[nodiscard]] RowView terms_of(std::size_t row) const {
    const Rows& rows = model_.rows;
    return {rows.sources(row), rows.weights(row).data(), shapes_[row].is_run};
  }
  /// Whether the row has the sources of the one before it.
  [[nodiscard]] bool repeats_sources(std::size_t row) const { return shapes_[row].repeats_sources; }

  /// Begins anew, with inputs from 0 to 1. Then each row in turn is gathered, and set.
  void start();
  void fix_input(std::size_t input, double value) { store(input, {value, value}); }
  /// The result lasts until the next call.
  [[nodiscard]] LiveRow gather(std::size_t row);
  /// Takes the extent of the row's sum, and returns it with its ends on its grid.
  Extent set(std::size_t row, Extent sum);
  /// Does all that by interval arithmetic alone. Returns false if a value is too large.
  [[nodiscard]] bool set_by_intervals();

  [[nodiscard]] const Extent& operator[](std::size_t value) const { return extents_[value]; }
  /// The same of a row's sum, before any ReLU.
  [[nodiscard]] const Extent& sum_of(std::size_t row) const { return sums_[row]; }
  /// The demand's left side is a multiple of 2 to this power.
  [[nodiscard]] int grid_of(const Demand& demand) const;

 private:
  struct Shape {
    bool is_run = false;
    bool repeats_sources = false;
    /// Most weights of a row that was trained are so fine that its grid is not worth following.
    bool has_grid = false;
  };

  void store(std::size_t value, const Extent& extent);

  const Model& model_;
  double slop_;
  std::vector<Shape> shapes_;
  std::vector<int> weight_grids_;
  std::vector<Extent> sums_;
  std::vector<Extent> extents_;
  Triples triples_;
  // The live terms of the last row: their places in it, their sources and their weights.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> sources_;
  std::vector<double> weights_;
};

}  // namespace relucc::imported
