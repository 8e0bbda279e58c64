#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "relucc/runtime/logic/gates.hpp"

namespace relucc::planes {

using Whole = std::int64_t;

struct Bounds {
  Whole low = 0;
  Whole high = 0;
};

struct Addend {
  Node node = 0;
  Whole weight = 0;
};

/// constant + Σ weight · node.
struct Sum {
  std::vector<Addend> addends;
  Whole constant = 0;

  void add(Literal bit, Whole weight);
  void add(const Sum& other, Whole scale);
  /// Sorts the addends by node, with no node twice and no weight of 0. The rest expects this.
  void tidy();
  /// For a sum of bits.
  [[nodiscard]] Bounds bounds() const;
};

/// How many binary digits a number has; none if it is not positive.
[[nodiscard]] inline std::size_t digit_count(Whole number) {
  return number <= 0 ? 0 : std::bit_width(static_cast<std::uint64_t>(number));
}

/// Calls visit(place, is_negative) for the weight's digits of -1 and 1, of which no two are
/// neighbours: 7 is 8 - 1.
void for_signed_digits(Whole weight, const auto& visit) {
  for (std::size_t place = 0; weight != 0; ++place, weight /= 2) {
    if (weight % 2 != 0) {
      const bool is_negative = (weight + 1) % 4 == 0;
      weight += is_negative ? 1 : -1;
      visit(place, is_negative);
    }
  }
}

/// The number that has these binary digits, from the least significant.
[[nodiscard]] Sum from_digits(std::span<const Literal> digits);

}  // namespace relucc::planes
