#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <cstddef>
#include <span>

// Slow to compile: include it from source files alone.

namespace relucc {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

/// The unsigned value of a word's columns.
[[nodiscard]] inline Big word_value(std::span<const double> columns) {
  Big value = 0;
  for (std::size_t bit = columns.size(); bit-- > 0;) {
    if (columns[bit] != 0) {
      bit_set(value, static_cast<unsigned>(bit));
    }
  }
  return value;
}

/// Writes `value` modulo 2^N into the N columns.
inline void write_word(Big value, std::span<double> columns) {
  if (value < 0) {
    const Big modulus = Big(1) << columns.size();
    value = value % modulus + modulus;
  }
  for (std::size_t bit = 0; bit < columns.size(); ++bit) {
    columns[bit] = bit_test(value, static_cast<unsigned>(bit)) ? 1 : 0;
  }
}

}  // namespace relucc
