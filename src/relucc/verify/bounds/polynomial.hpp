#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "relucc/verify/bounds/dyadic.hpp"
#include "relucc/verify/bounds/facts.hpp"
#include "relucc/verify/deadline.hpp"

namespace relucc::verification {

/// A polynomial in the values of examined steps, which is simplified by replacing steps with what
/// they are, latest first. A carry leaves one sum and enters the next, so it cancels before its
/// turn comes. A ReLU that gates a number by a bit becomes their product, and a staircase
/// becomes a slope and an error.
class Polynomial {
 public:
  /// A product of steps, latest first.
  using Monomial = std::vector<std::uint32_t>;

  Polynomial(const Facts& facts, Deadline& deadline) : facts_(facts), deadline_(deadline) {}

  /// Adds coefficient · monomial · a · b.
  void add(const Dyadic& coefficient, const Monomial& monomial, const Affine& a,
           const Affine& b = 1);

  /// Holds it less some multiple of 2^places, or with none given, holds it. Empty if it does not
  /// come down to a constant and errors. For a rounded sum, `lowest_kept` is the worth of its
  /// lowest digit. The carries up to there do not cancel, and are read as staircases.
  [[nodiscard]] std::optional<Range> residue(std::optional<int> places, double lowest_kept = 0) &&;
  /// Whether that residue is zero.
  [[nodiscard]] bool is_multiple(std::optional<int> places) &&;
  /// A range that holds it: the tightest met with at most `few` terms on the way, which ends once
  /// it is within `goal`.
  [[nodiscard]] Range bound(const Range& goal, std::size_t few = 4) &&;

 private:
  [[nodiscard]] Range interval(const Monomial& monomial) const;
  [[nodiscard]] std::optional<Range> interval() const;
  [[nodiscard]] bool is_negligible(const Monomial& monomial, const Dyadic& coefficient) const;
  [[nodiscard]] bool open_latest();
  [[nodiscard]] bool straighten_latest();

  const Facts& facts_;
  Deadline& deadline_;
  std::optional<int> places_;
  double lowest_kept_ = 0;
  std::map<Monomial, Dyadic, std::greater<>> terms_;
  /// Holds what has been taken out of the terms.
  Range error_ = point_range(0);
};

}  // namespace relucc::verification
