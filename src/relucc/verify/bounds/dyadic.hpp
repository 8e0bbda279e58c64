#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "relucc/core/big.hpp"
#include "relucc/core/range.hpp"

// Boost.Multiprecision is slow to compile: include this from source files only.

namespace relucc::verification {

/// mantissa · 2^exponent, with the mantissa odd unless it is zero.
class Dyadic {
 public:
  /// Past this extent, `add` throws InputError.
  static constexpr int widest = 1 << 16;

  /// value · 2^shift.
  explicit Dyadic(double value = 0, int shift = 0) {
    if (value != 0) {
      exponent_ = grid_exponent(value);
      mantissa_ = static_cast<std::int64_t>(std::ldexp(value, -exponent_));
      exponent_ += shift;
    }
  }

  /// Adds weight · other.
  void add(double weight, const Dyadic& other) {
    if (weight == 0 || other.sign() == 0) {
      return;
    }
    const Dyadic factor(weight);
    const int grid = factor.exponent_ + other.exponent_;
    const int finer = sign() == 0 ? grid : std::min(grid, exponent_);
    mantissa_ = scaled(mantissa_, sign() == 0 ? 0 : exponent_ - finer) +
                scaled(factor.mantissa_ * other.mantissa_, grid - finer);
    if (sign() == 0) {
      return;
    }
    const auto zeros = static_cast<int>(lsb(abs(mantissa_)));
    mantissa_ = (abs(mantissa_) >> zeros) * sign();
    exponent_ = finer + zeros;
    if (extent() > widest) {
      throw InputError(fmt::format("a sum in the network needs more than {} bits", widest));
    }
  }

  [[nodiscard]] int sign() const { return mantissa_.sign(); }
  /// At least the number of binary digits that writing it out would take.
  [[nodiscard]] int extent() const { return width() + std::abs(exponent_); }

  [[nodiscard]] int exponent() const { return exponent_; }
  /// This · 2^shift.
  [[nodiscard]] Dyadic shifted(int shift) const {
    Dyadic result = *this;
    result.exponent_ += shift;
    return result;
  }

  /// Takes off the multiple of 2^places that leaves it nearest zero.
  void reduce(int places) {
    if (is_multiple_of_power(places)) {
      *this = Dyadic();
      return;
    }
    const Big modulus = Big(1) << (places - exponent_);
    mantissa_ %= modulus;
    if (2 * abs(mantissa_) > modulus) {
      mantissa_ -= modulus * sign();
    }
  }

  [[nodiscard]] bool is_multiple_of_power(int exponent) const {
    return sign() == 0 || exponent_ >= exponent;
  }

  /// The sign of this - value.
  [[nodiscard]] int compare(double value) const {
    if (std::isinf(value)) {
      return value < 0 ? 1 : -1;
    }
    Dyadic difference = *this;
    difference.add(-1, Dyadic(value));
    return difference.sign();
  }

  [[nodiscard]] bool lies_in(const Range& range) const {
    return range.low <= range.high && compare(range.low) >= 0 && compare(range.high) <= 0 &&
           is_multiple_of_power(range.exponent);
  }

  [[nodiscard]] double approximate() const {
    const int dropped = std::max(width() - 53, 0);
    const auto top = static_cast<std::int64_t>(abs(mantissa_) >> dropped);
    return std::ldexp(static_cast<double>(top * sign()), exponent_ + dropped);
  }

  [[nodiscard]] std::string text() const {
    if (compare(approximate()) == 0) {
      return to_decimal(approximate());
    }
    return width() <= 256 ? fmt::format("{} * 2^{}", mantissa_.str(), exponent_)
                          : fmt::format("a number of {} bits near {}", width(), approximate());
  }

 private:
  static Big scaled(const Big& value, int shift) { return (abs(value) << shift) * value.sign(); }
  [[nodiscard]] int width() const {
    return sign() == 0 ? 0 : static_cast<int>(msb(abs(mantissa_))) + 1;
  }

  Big mantissa_ = 0;
  int exponent_ = 0;
};

}  // namespace relucc::verification
