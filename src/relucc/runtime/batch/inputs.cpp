#include "relucc/runtime/batch/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <string>

namespace relucc {
namespace {

/// An element that no double equals.
struct InexactCell {
  std::size_t column;
  long double value;
};

double from_float16(std::uint16_t raw) {
  const int exponent = (raw >> 10) & 0x1f;
  const int fraction = raw & 0x3ff;
  double magnitude = std::numeric_limits<double>::quiet_NaN();
  if (exponent != 0x1f) {
    magnitude = (exponent == 0 ? 2 * fraction : 0x400 + fraction) * power_of_two(exponent - 25);
  } else if (fraction == 0) {
    magnitude = std::numeric_limits<double>::infinity();
  }
  return raw >= 0x8000 ? -magnitude : magnitude;
}

/// Rounds toward zero where it must, and returns the first such place.
template <typename Value>
std::optional<InexactCell> read_as(const Batch& batch, std::size_t sample,
                                   std::span<double> values) {
  constexpr long double largest = std::numeric_limits<double>::max();
  std::optional<InexactCell> inexact;
  for (std::size_t column = 0; column < values.size(); ++column) {
    Value value{};
    std::memcpy(&value, address_of(batch, sample, column), sizeof value);
    values[column] = static_cast<double>(value);
    if constexpr (std::numeric_limits<Value>::digits > std::numeric_limits<double>::digits) {
      if (std::is_integral_v<Value> && std::abs(values[column]) < 0x1p53) {
        continue;
      }
      if (const auto wide = static_cast<long double>(value);
          std::isfinite(wide) && wide != values[column]) {
        const auto near = static_cast<double>(std::clamp(wide, -largest, largest));
        values[column] = std::abs(near) > std::abs(wide) ? std::nextafter(near, 0.0) : near;
        inexact = inexact.value_or(InexactCell{column, wide});
      }
    }
  }
  return inexact;
}

std::optional<InexactCell> read_elements(const Batch& batch, std::size_t sample,
                                         std::span<double> values) {
  const std::optional<InexactCell> inexact = with_stored_type(
      batch.element, [&]<typename Value>(Value) { return read_as<Value>(batch, sample, values); });
  if (batch.element == Element::float16) {
    for (double& value : values) {
      value = from_float16(static_cast<std::uint16_t>(value));
    }
  }
  return inexact;
}

}  // namespace

std::uint64_t representation_of_one(Element element) {
  switch (element) {
    case Element::float16:
      return 0x3c00;
    case Element::float32:
      return std::bit_cast<std::uint32_t>(1.0F);
    case Element::float64:
    case Element::long_double:
      return std::bit_cast<std::uint64_t>(1.0);
    default:
      return 1;
  }
}

InputRules::InputRules(std::span<const Port> ports, bool restores)
    : ports_(ports.begin(), ports.end()), ranges_(column_ranges(ports)), restores_(restores) {}

void InputRules::check_shape(const Batch& batch) const {
  // A flat array of no samples cannot tell its columns.
  if (batch.columns != columns() && (batch.samples != 0 || batch.columns != 0)) {
    throw InputError(fmt::format("the batch has {} columns, but the network takes {}",
                                 batch.columns, columns()));
  }
}

bool InputRules::may_leave_types(const Batch& batch, InputHandling handling) const {
  if (handling != InputHandling::checked) {
    return handling == InputHandling::real;
  }
  // A whole number is on every port's grid, so it is valid or else too far out to be restored.
  if (!restores_ || batch.element < Element::float16) {
    return false;
  }
  std::vector<double> values(columns());
  for (std::size_t sample = 0; sample < batch.samples; ++sample) {
    read_elements(batch, sample, values);
    if (!std::ranges::equal(ranges_, values, &Range::contains)) {
      return true;
    }
  }
  return false;
}

void InputRules::read(const Batch& batch, std::size_t sample, InputHandling handling,
                      std::span<double> values) const {
  const std::optional<InexactCell> inexact = read_elements(batch, sample, values);
  if (inexact && handling == InputHandling::checked &&
      (!restores_ || batch.element != Element::long_double)) {
    refuse(sample, inexact->column, fmt::format("{:.21g}", inexact->value), true);
  }
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (!ranges_[column].contains(values[column])) {
      values[column] = admit(values[column], sample, column, handling);
    }
  }
}

void InputRules::restore(std::span<double> values) const {
  for (std::size_t column = 0; restores_ && column < values.size(); ++column) {
    const double step = ranges_[column].step();
    values[column] = std::round(values[column] / step) * step + 0.0;
  }
}

double InputRules::admit(double value, std::size_t sample, std::size_t column,
                         InputHandling handling) const {
  if (std::isfinite(value)) {
    const Range& range = ranges_[column];
    const double step = range.step();
    const double within = std::clamp(value, range.low, range.high);
    if (handling == InputHandling::round) {
      return std::trunc(within / step) * step;
    }
    if (handling == InputHandling::real ||
        (restores_ && std::abs(value - std::round(within / step) * step) <= step / 4)) {
      return value;
    }
  }
  refuse(sample, column, fmt::format("{}", value), std::isfinite(value));
}

void InputRules::refuse(std::size_t sample, std::size_t column, std::string_view value,
                        bool is_finite) const {
  auto port = ports_.begin();
  for (; column >= port->type.columns(); ++port) {
    column -= port->type.columns();
  }
  const Range& range = port->type.range();
  std::string wanted = "0 or 1";
  if (!is_finite) {
    wanted = "a finite number";
  } else if (!port->type.is_bits()) {
    wanted = fmt::format(
        "a value of {}: {} from {} to {}", to_string(port->type),
        range.exponent == 0 ? "whole numbers" : "multiples of " + to_decimal(range.step()),
        to_decimal(range.low), to_decimal(range.high));
  }
  throw SampleError(
      sample, fmt::format("port {}{}: {} is not {}{}", in_quotes(port->name),
                          port->type.columns() > 1 ? fmt::format(", bit {}", column) : "", value,
                          restores_ && is_finite ? "within a quarter of a step of " : "", wanted));
}

}  // namespace relucc
