#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "relucc/core/choices.hpp"
#include "relucc/core/port.hpp"
#include "relucc/verify/test/inputs.hpp"

namespace relucc::imported {

/// Looks for a failure by small changes to inputs, keeping each change that narrows the margin.
/// Several climbs take turns, and each begins again after a while.
class Climbs {
 public:
  static constexpr std::size_t count = 256;

  explicit Climbs(const std::vector<Port>& ports);

  /// Writes the columns of an input. At most `count` may be proposed before they are scored, in
  /// the same order.
  void propose(std::span<double> columns);
  void score(std::span<const double> columns, double margin);

 private:
  struct Climb {
    std::vector<double> columns;
    double margin = 0;
  };

  [[nodiscard]] std::size_t step_of(std::size_t turn) const;
  void change(std::span<double> columns);

  std::vector<Range> ranges_;
  /// For each column, the same bit of the next port that has the same type; or else itself.
  std::vector<std::size_t> partners_;
  verification::RandomInputs starts_;
  SeededChoices choices_{0};
  std::vector<Climb> climbs_{count};
  std::size_t proposed_ = 0;
  std::size_t scored_ = 0;
};

}  // namespace relucc::imported
