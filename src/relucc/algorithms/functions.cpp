#include "relucc/algorithms/functions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "relucc/algorithms/budget.hpp"
#include "relucc/algorithms/grid.hpp"
#include "relucc/circuit/builder.hpp"
#include "relucc/core/progress.hpp"

namespace relucc {
namespace {

std::string coordinate_name(char letter, std::size_t place, std::size_t count) {
  return count == 1 ? std::string(1, letter) : fmt::format("{}{}", letter, place);
}

// Steps to the next grid point of the unit cube, the first coordinate varying fastest.
bool next_grid_point(std::vector<double>& point, double step) {
  for (double& coordinate : point) {
    if (coordinate < 1) {
      coordinate += step;
      return true;
    }
    coordinate = 0;
  }
  return false;
}

// A table for each output.
std::vector<std::vector<double>> sample_grid(const RealFunction& function, std::size_t dimensions,
                                             int precision) {
  const std::string request =
      fmt::format("a table in {} dimensions at precision {}", dimensions, precision);
  const double points = std::pow(power_of_two(precision) + 1, static_cast<double>(dimensions));
  check_budget(request, points, "values", limits::table_values);
  std::vector<double> point(dimensions);
  std::vector<std::vector<double>> tables;
  do {
    const std::vector<double> values = checked_values(function, point, tables.size());
    if (tables.empty()) {
      check_budget(request, points * static_cast<double>(values.size()), "values",
                   limits::table_values);
      tables.resize(values.size());
    }
    for (std::size_t output = 0; output < values.size(); ++output) {
      if (std::abs(values[output]) >= power_of_two(53 - precision)) {
        throw InputError(
            fmt::format("the function is {} at ({}), too large to hold exactly at precision {}; "
                        "scale it, or lower the precision",
                        values[output], fmt::join(point, ", "), precision));
      }
      tables[output].push_back(round_to_grid(values[output], precision));
    }
    report_turn("sampling", tables[0].size(), static_cast<std::size_t>(points));
  } while (next_grid_point(point, power_of_two(-precision)));
  return tables;
}

}  // namespace

Circuit boolean_function(std::span<const std::uint8_t> values) {
  if (values.size() < 2 || !std::has_single_bit(values.size())) {
    throw InputError(fmt::format("a truth table has 2, 4, 8 or more values, a power of 2, not {}",
                                 values.size()));
  }
  check_budget("this truth table", static_cast<double>(values.size()), "values",
               limits::table_values);
  if (std::ranges::max(values) > 1) {
    throw InputError("a truth table's values are 0 and 1");
  }
  CircuitBuilder builder;
  const std::vector<Wire> word{builder.input("x", Type::bits(std::bit_width(values.size() - 1)))};
  const std::vector<double> table(values.begin(), values.end());
  builder.output("f", builder.gate(GateKind::table, word, table, Type::bit()));
  return std::move(builder).finish();
}

Circuit tabulate(const RealFunction& function, std::size_t dimensions, int precision) {
  check_precision(precision);
  if (dimensions == 0) {
    throw InputError("a function needs at least 1 dimension");
  }
  const std::vector<std::vector<double>> tables = sample_grid(function, dimensions, precision);
  CircuitBuilder builder;
  std::vector<Wire> point(dimensions);
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    point[axis] = builder.input(coordinate_name('x', axis, dimensions), Type::num(0, 1, precision));
  }
  for (std::size_t output = 0; output < tables.size(); ++output) {
    const auto [low, high] = std::ranges::minmax(tables[output]);
    builder.output(
        coordinate_name('y', output, tables.size()),
        builder.gate(GateKind::table, point, tables[output], Type::num(low, high, precision)));
  }
  return std::move(builder).finish();
}

}  // namespace relucc
