#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "relucc/core/range.hpp"
#include "relucc/verify/sat/graph.hpp"

// Numbers as Boolean functions. Whatever a double cannot hold throws InexactError.

namespace relucc::verification {

struct Weighted {
  Literal literal;
  double weight = 0;
  friend bool operator==(const Weighted&, const Weighted&) = default;
};

/// Σ weight · literal, where a constant is a weight on `always`. Terms whose total a double cannot
/// hold stay apart, so a sum can be far wider than 53 bits.
using Sum = std::vector<Weighted>;

/// Adds scale · other.
void add_scaled(Sum& sum, double scale, const Sum& other);
[[nodiscard]] Sum scaled(double scale, const Sum& sum, double offset = 0);
[[nodiscard]] Sum difference(const Sum& a, const Sum& b);

/// The same number with like terms gathered, no zero weight and no negated literal but `always`.
[[nodiscard]] Sum gathered(const Graph& graph, const Sum& sum);
/// A range that holds it, whatever its literals are.
[[nodiscard]] Range reach(const Sum& sum);

/// The number where the gate is true, and zero elsewhere.
[[nodiscard]] Sum gated(Graph& graph, Literal gate, const Sum& sum);

/// Σ 2^i · (how many literals of column i are true), modulo 2^(number of columns).
[[nodiscard]] Bits add_columns(Graph& graph, std::vector<Bits> columns);

/// floor(sum / 2^exponent) modulo 2^width.
[[nodiscard]] Bits digits(Graph& graph, const Sum& sum, int exponent, std::size_t width);

/// Bits enough for the range, counted in its steps: in two's complement if it has negative values.
[[nodiscard]] std::size_t width_of(const Range& range);
/// Those bits of a number that lies in the range, and the number that such bits stand for.
[[nodiscard]] Bits to_bits(Graph& graph, const Sum& sum, const Range& range);
[[nodiscard]] Sum from_bits(std::span<const Literal> bits, const Range& range);
/// Σ 2^(exponent + i) · bit i.
[[nodiscard]] Sum from_unsigned(std::span<const Literal> bits, int exponent = 0);

[[nodiscard]] Literal at_least(Graph& graph, Sum sum, double bound);
[[nodiscard]] Literal at_most(Graph& graph, const Sum& sum, double bound);
/// Whether the number is no multiple of 2^exponent.
[[nodiscard]] Literal off_grid(Graph& graph, const Sum& sum, int exponent);
[[nodiscard]] Literal outside(Graph& graph, const Sum& sum, const Range& range);

/// The function whose value is table[Σ 2^i · variable i].
[[nodiscard]] Literal from_table(Graph& graph, std::span<const Literal> variables,
                                 const std::vector<bool>& table);

}  // namespace relucc::verification
