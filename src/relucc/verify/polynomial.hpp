#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "relucc/verify/deadline.hpp"
#include "relucc/verify/dyadic.hpp"
#include "relucc/verify/facts.hpp"

namespace relucc::verification {

/// A polynomial in the values of examined steps, which is simplified by replacing steps with what
/// they are, latest first. A carry leaves one sum and enters the next, so it cancels before its
/// turn comes. A ReLU that gates a number by a bit becomes their product.
class Polynomial {
 public:
  /// A product of steps, latest first.
  using Monomial = std::vector<std::uint32_t>;

  Polynomial(const Facts& facts, Deadline& deadline) : facts_(facts), deadline_(deadline) {}

  /// Adds coefficient · monomial · a · b.
  void add(const Dyadic& coefficient, const Monomial& monomial, const Affine& a,
           const Affine& b = 1);

  /// Whether it is always a multiple of 2^places, or with none given, zero. False says nothing.
  [[nodiscard]] bool vanishes(std::optional<int> places) &&;
  /// A range that holds it: the tightest met on the way, which ends once it is within `goal`.
  [[nodiscard]] Range bound(const Range& goal) &&;

 private:
  /// Sources and weights, and last the bias, scaled so that the first weight is odd and positive.
  using Ramp = std::vector<std::pair<std::uint32_t, double>>;

  [[nodiscard]] Range interval(const Monomial& monomial) const;
  [[nodiscard]] bool open_latest(const Dyadic& coefficient, const Monomial& monomial);
  void add_ramp(const Dyadic& coefficient, const Monomial& monomial, Affine form);

  const Facts& facts_;
  Deadline& deadline_;
  std::map<Monomial, Dyadic, std::greater<>> terms_;
  /// Multiples of monomial · relu(form). They cannot be opened, so they must cancel as they are.
  std::map<std::pair<Monomial, Ramp>, Dyadic> ramps_;
};

}  // namespace relucc::verification
