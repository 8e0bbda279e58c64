#pragma once

#include <cstddef>

/// Sizes past which relucc refuses, as early as it can foresee them. See docs/reference/limits.md.
namespace relucc::limits {

inline constexpr std::size_t gates = 100'000'000;
/// Operands of all gates together, and likewise their parameters and their wires' columns.
inline constexpr std::size_t operands = 400'000'000;
inline constexpr std::size_t neurons = 100'000'000;
inline constexpr std::size_t weights = 500'000'000;
/// Bits in one word, and columns on either side of a circuit.
inline constexpr std::size_t columns = std::size_t{1} << 24;
inline constexpr std::size_t nesting = 256;
inline constexpr std::size_t table_values = std::size_t{1} << 26;
inline constexpr std::size_t file_bytes = std::size_t{1} << 34;
/// The largest q of fixed<q>: sums of two such numbers still fit float64.
inline constexpr int precision = 25;

}  // namespace relucc::limits
