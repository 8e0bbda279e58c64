#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "relucc/circuit/circuit.hpp"

// Functions given by their values. "The grid" is the multiples of 2^-precision, and numbers are
// rounded to it toward zero, as in the paper's Example 1.

namespace relucc {

/// Corollary 1: the output `f` is values[x], for the input word `x`. There are 2^B values, B >= 1,
/// each 0 or 1.
[[nodiscard]] Circuit boolean_function(std::span<const std::uint8_t> values);

/// From a point's coordinates to one or more values, always as many.
using RealFunction = std::function<std::vector<double>(std::span<const double>)>;

/// Corollary 5: the circuit that equals `function`, rounded, on the grid points of
/// [0,1]^dimensions. The ports are x0, x1, ... and y0, y1, ..., or just x or y where there is one.
[[nodiscard]] Circuit tabulate(const RealFunction& function, std::size_t dimensions, int precision);

struct SampleTable {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// A row for each sample: its inputs, then its outputs.
  std::vector<double> values;
  /// For messages, and may be left empty: the file that the rows came from, and each one's line.
  std::string file;
  std::vector<std::size_t> lines;
};

/// Algorithm 1, repaired: each rounded sample's outputs at its rounded inputs, and 0 on the rest of
/// the grid. Throws InputError where two samples have one input and different outputs.
[[nodiscard]] Circuit interpolate(const SampleTable& samples, int precision);

}  // namespace relucc
