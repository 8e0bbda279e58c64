#pragma once

#include <cstdint>
#include <optional>

#include "relucc/verify/bounds/facts.hpp"

// Affine forms over a program's steps. Whatever a double cannot hold throws InexactError.

namespace relucc::verification {

[[nodiscard]] Affine form_of(const Program& program, std::uint32_t step);
[[nodiscard]] double weight_of(const Affine& form, std::uint32_t step);
/// The form with a step replaced by its value.
[[nodiscard]] Affine substituted(Affine form, std::uint32_t step, const Affine& value);

/// Holds a form, by interval arithmetic alone.
[[nodiscard]] Range interval_of(const Facts& facts, const Affine& form);

/// Holds a form that adds up digits which were taken off a number, as the number less what
/// remained. It stops once it is within `goal`.
[[nodiscard]] Range bound_by_remainders(const Facts& facts, Affine form, const Range& goal);

/// A step with two values. A form is never negative where it is `on`, and never positive where it
/// is `off`.
struct Gating {
  std::uint32_t step;
  double on;
  double off;

  /// 1 or 0.
  [[nodiscard]] Affine is_on() const { return 1 / (on - off) * (Affine::of(step) - off); }
};
[[nodiscard]] std::optional<Gating> as_gating(const Facts& facts, const Affine& form);

}  // namespace relucc::verification
