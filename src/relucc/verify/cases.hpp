#pragma once

#include <cstdint>

#include "relucc/verify/facts.hpp"

namespace relucc::verification {

/// The step's form as an Affine. Throws InexactError if repeated sources do not add up exactly.
[[nodiscard]] Affine form_of(const Program& program, std::uint32_t step);

/// Holds a form, by interval arithmetic alone.
[[nodiscard]] Range interval_of(const Facts& facts, const Affine& form);

/// The form with a step replaced by its value.
[[nodiscard]] Affine substituted(Affine form, std::uint32_t step, const Affine& value);

/// Holds a form that is mostly ReLUs of one sum with different biases, such as a staircase or a
/// zigzag: along that sum it is piecewise linear, so its extremes lie beside its corners.
[[nodiscard]] Range bound_along_line(const Facts& facts, const Affine& form);

/// Tries to show that a form over steps is never positive, by splitting on the signs inside the
/// gadget of `gate`. It suits numbers of any width, and gives up after a few dozen cases.
[[nodiscard]] bool prove_by_cases(const Facts& facts, const Affine& form, std::uint32_t gate);

}  // namespace relucc::verification
