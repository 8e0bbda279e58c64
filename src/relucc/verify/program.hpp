#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "relucc/network/network.hpp"
#include "relucc/verify/bounds/ranges.hpp"

namespace relucc::verification {

/// A straight-line program, the one shape in which networks, hints and gadgets are all examined.
/// The ranges of its inputs are given; those of its other steps are claims.
struct Program {
  Steps steps;
  std::size_t inputs = 0;
  std::vector<std::uint32_t> outputs;

  std::uint32_t add_input(const Range& range);
  std::uint32_t add(StepKind kind, std::span<const Term> terms, double bias, const Range& claim);
  [[nodiscard]] std::vector<Term> terms(std::uint32_t step) const;
};

/// Throws InputError unless the rows fit the ports, read only earlier values and are finite.
void check_rows(const Network& network);

/// Throws InputError, naming the first difference, unless the ports have the same columns.
void check_ports(const Network& network, std::span<const Port> inputs,
                 std::span<const Port> outputs);

/// One step for each row, which keeps its claim if the network is certified.
[[nodiscard]] Program program_of(const Network& network);

}  // namespace relucc::verification
