#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "relucc/core/port.hpp"

namespace relucc::verification {

/// How many ways there are to give each column a value; empty from 2^63 up.
[[nodiscard]] std::optional<std::uint64_t> count_points(std::span<const Range> columns);

/// Every input in turn, the first column varying fastest. For columns that count_points can count.
class Enumeration {
 public:
  Enumeration(std::vector<Range> columns, std::uint64_t first);
  void next(std::span<double> sample);

 private:
  std::vector<Range> columns_;
  std::vector<double> current_;
};

/// One column of the same inputs, many at a time.
class EnumeratedColumn {
 public:
  /// One for each of the columns.
  [[nodiscard]] static std::vector<EnumeratedColumn> of(std::span<const Range> columns);
  /// Gives up to 64 lanes the column's values from input number `first` on. Returns the set of
  /// lanes that are not zero, with lane k in bit k.
  std::uint64_t fill(std::uint64_t first, std::span<double> lanes) const;

 private:
  EnumeratedColumn(const Range& range, std::uint64_t repeats);

  Range range_;
  std::uint64_t points_;
  std::uint64_t repeats_;  // how many inputs in a row have each value
};

/// Seeded inputs. Uniform ones almost never make a long carry, equal words or a number at its
/// limit, so most are biased toward such cases.
class RandomInputs {
 public:
  RandomInputs(std::vector<Port> ports, std::uint64_t seed);
  void next(std::span<double> sample);

 private:
  [[nodiscard]] std::uint64_t below(std::uint64_t end) { return random_() % end; }
  void draw_bits(std::span<double> bits);
  void shape_word(std::span<double> word, std::span<const double> previous);
  [[nodiscard]] double draw_number(const Range& range, std::span<const double> previous);

  std::vector<Port> ports_;
  std::mt19937_64 random_;
  std::uint64_t drawn_ = 0;
};

}  // namespace relucc::verification
