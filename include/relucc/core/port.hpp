#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/core/type.hpp"

namespace relucc {

struct Port {
  std::string name;
  Type type;
  friend bool operator==(const Port&, const Port&) = default;
};

[[nodiscard]] std::size_t column_count(std::span<const Port> ports);
/// The range of each column, in order.
[[nodiscard]] std::vector<Range> column_ranges(std::span<const Port> ports);

/// The columns of a value written in decimal, or with 0x or 0b, however wide.
/// Throws InputError, saying what the type holds, if the text is not one of its values.
[[nodiscard]] std::vector<double> parse_value(const Type& type, std::string_view text);
/// A value as an exact decimal. A word whose columns are not all 0 or 1 reads as "[0, 0.5]".
[[nodiscard]] std::string format_value(const Type& type, std::span<const double> columns);

/// The columns of one sample, from "name=value" texts that give every port once, in any order.
[[nodiscard]] std::vector<double> parse_assignments(std::span<const Port> ports,
                                                    std::span<const std::string> assignments);
/// The inverse of parse_assignments: "a=3 b=255".
[[nodiscard]] std::string format_assignments(std::span<const Port> ports,
                                             std::span<const double> columns);

}  // namespace relucc
