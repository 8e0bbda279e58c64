#include "relucc/algorithms/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace relucc {

void check_precision(int precision) {
  if (precision < 0 || precision > limits::precision) {
    throw InputError(fmt::format("the precision must be from 0 to {} binary places, not {}",
                                 limits::precision, precision));
  }
}

std::vector<double> checked_values(const RealFunction& function, std::span<const double> point,
                                   std::size_t count) {
  std::vector<double> values = function(point);
  if (values.empty() || (count != 0 && values.size() != count)) {
    throw InputError(fmt::format("the function gives {} values at ({}), where {} were expected",
                                 values.size(), fmt::join(point, ", "),
                                 count == 0 ? "some" : std::to_string(count)));
  }
  for (const double value : values) {
    if (!std::isfinite(value)) {
      throw InputError(fmt::format("the function is {} at ({}); it must be finite on the unit cube",
                                   value, fmt::join(point, ", ")));
    }
  }
  return values;
}

}  // namespace relucc
