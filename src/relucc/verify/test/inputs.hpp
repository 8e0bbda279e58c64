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
