#pragma once

#include <cstdint>
#include <vector>

#include "relucc/verify/bounds/ranges.hpp"
#include "relucc/verify/program.hpp"

namespace relucc::verification {

/// A program, and what has been proved of its first steps.
struct Facts {
  Program program;
  /// Each holds its step's form, before any ReLU, on every valid input.
  std::vector<Range> known;

  /// Holds the step's value.
  [[nodiscard]] Range value(std::uint32_t step) const {
    const Range& form = known[step];
    if (program.steps.kind[step] != StepKind::relu) {
      return form;
    }
    return form.high <= 0 ? point_range(0) : rectified(form);
  }

  [[nodiscard]] Range value(const Reading& reading) const {
    Range range = point_range(reading.offset);
    if (reading.step != no_step) {
      add_scaled(range, reading.scale, value(reading.step));
    }
    return range;
  }

  /// Whether no ReLU comes between the step's form and its value.
  [[nodiscard]] bool is_linear(std::uint32_t step) const {
    return program.steps.kind[step] != StepKind::relu || known[step].low >= 0;
  }

  /// Holds the step's form, by interval arithmetic alone.
  [[nodiscard]] Range interval(std::uint32_t step) const {
    const Rows& form = program.steps.form;
    Range range = point_range(form.bias[step]);
    for (std::size_t at = form.start[step]; at < form.start[step + 1]; ++at) {
      add_scaled(range, form.weight[at], value(form.source[at]));
    }
    return intersection(range, any_range);
  }
};

}  // namespace relucc::verification
